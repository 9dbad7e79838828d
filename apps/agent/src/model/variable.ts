/** In Nomad's field names. */
export interface VariableRef {
  readonly Namespace: string;
  readonly Path: string;
}

/** Times are Unix nanoseconds. */
export interface VariableMetadata extends VariableRef {
  readonly CreateIndex: number;
  readonly CreateTime: number;
  readonly ModifyIndex: number;
  readonly ModifyTime: number;
}

export type VariableItems = Readonly<Record<string, string>>;

export interface Variable extends VariableMetadata {
  readonly Items: VariableItems;
}
