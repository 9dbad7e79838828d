export type Figure =
  | `${"cpu" | "cpuLimit" | "throttled" | "cpuPressure" | "memoryPressure" | "ioPressure"}Percent`
  | `${"memory" | "workingSet" | "memoryLimit" | "memoryHigh"}Bytes`
  | `${"read" | "write"}BytesPerSecond`
  | "memoryLimitHits"
  | "forksRefused";

/** A task over the `seconds` before `atMs`. What the host cannot tell is absent. */
export type Point = { readonly atMs: number; readonly seconds: number } & Readonly<Partial<Record<Figure, number>>>;

export interface History {
  /** By the agent's clock, which may differ from the browser's. */
  readonly nowMs: number;
  readonly points: readonly Point[];
}

export const KEPT_MS = 600_000;
