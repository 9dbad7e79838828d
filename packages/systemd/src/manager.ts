export type Bus = "system" | "user";

/** The little that we ask of systemd. A call that it refuses rejects with a `Refusal`. */
export interface Manager {
  /** Returns false if there is such a unit already. */
  startScope(unit: string, slice: string, pid: number): Promise<boolean>;
  /** `below` is a cgroup in the unit's, such as `/leaf`, or empty. */
  attach(unit: string, below: string, pid: number): Promise<void>;
  /** The unit's cgroup, once it is active. */
  cgroupOf(unit: string): Promise<string | undefined>;
  close(): void;
}

export class Refusal extends Error {
  /** D-Bus's name for the error. */
  readonly type: string;

  constructor(type: string, message: string) {
    super(message);
    this.type = type;
  }
}
