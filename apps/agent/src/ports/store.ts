export type Table =
  | "meta"
  | "jobs"
  | "versions"
  | "allocations"
  | "evaluations"
  | "deployments"
  | "runner"
  | "cluster"
  | "consul"
  | "services"
  | "variables";

export interface Change {
  readonly table: Table;
  readonly key: string;
  /** Plain JSON; `undefined` removes the record. */
  readonly value: unknown;
}

/** Tables of JSON records. */
export interface Store {
  get(table: Table, key: string): unknown;
  values(table: Table): unknown[];
  /** Makes all of `changes` durable, or rejects and makes none. Writes take effect in call order. */
  write(changes: readonly Change[]): Promise<void>;
  close(): Promise<void>;
}
