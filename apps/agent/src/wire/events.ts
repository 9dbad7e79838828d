export const TOPICS = ["Job", "Evaluation", "Deployment", "Allocation", "Service", "Node"] as const;

/** Nomad's event. The payload is made only for a reader that wants it. */
export interface StreamEvent {
  readonly Topic: (typeof TOPICS)[number];
  readonly Type: string;
  readonly Key: string;
  readonly Namespace: string;
  readonly FilterKeys: readonly string[] | null;
  readonly Index: number;
  payload(): object;
}

/** One line of the stream. */
export interface WireEvents {
  readonly Index?: number;
  readonly Events?: readonly (Omit<StreamEvent, "payload"> & { readonly Payload: Readonly<Record<string, unknown>> })[];
  /** Ours: why the stream ends here. */
  readonly Error?: string;
}
