import type { Cgroup } from "@cgwarden/core";

/** A process that does as it is told, the same on a fake kernel and a real one. */
export interface Workload {
  readonly pid: number;
  isAlive(): boolean;
  cpus(): number[];
  /** Whether it runs at all. */
  responds(): Promise<boolean>;
  /** Whether it may open the character device for reading. */
  canOpen(device: Device): Promise<boolean>;
  /** Starts a child that leaves its session. Says whether the kernel allowed it. */
  daemonize(): Promise<boolean>;
  /** Has a child take memory until the kernel kills it. */
  exhaustMemory(): Promise<void>;
  /** Uses some tens of milliseconds of CPU. */
  work(): Promise<void>;
  /** Has a child want more CPU than a small quota gives, for a second or so. */
  strain(): Promise<void>;
  /** Has a child hold 4 MiB for a moment. */
  swell(): Promise<void>;
  /** Forks without end from now on. */
  storm(): void;
  exit(): void;
}

export type StartWorkload = (group: Cgroup) => Promise<Workload>;

export const DEVICE_MINORS = { null: 3, zero: 5, full: 7 } as const;
export type Device = keyof typeof DEVICE_MINORS;
