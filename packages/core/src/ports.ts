/**
 * The doors through which a backend reaches the kernel. Every method that fails throws an `Error` whose `code` is the
 * errno's name, as `node:fs` does.
 */
export interface KernelPorts {
  readonly files: FilePort;
  readonly locks: LockPort;
  readonly events: EventPort;
  readonly processes: ProcessPort;
  readonly bpf: BpfPort;
  readonly clock: Clock;
}

/** Files of cgroupfs, procfs and sysfs. They live in memory, so a thread hop would cost more than the call. */
export interface FilePort {
  read(path: string): string;
  /** One `write()` to a file that exists. It never creates one. */
  write(path: string, text: string): void;
  /** `write`, off the event loop: moving a process or reclaiming memory can block for tens of milliseconds. */
  writeBlocking(path: string, text: string): Promise<void>;
  mkdir(path: string): void;
  rmdir(path: string): void;
  rename(from: string, to: string): void;
  /** The names of the directories in `path`. */
  listDirectories(path: string): string[];
  exists(path: string): boolean;
  isWritable(path: string): boolean;
}

/** Ends a lock, a watch or a timer. Calling it again does nothing. */
export type Release = () => void;

/** `flock()` on a directory: the lock dies with its owner, and two locks conflict even within one process. */
export interface LockPort {
  /** Returns `undefined` when a conflicting lock is held. */
  tryLock(directory: string, mode: "shared" | "exclusive"): Release | undefined;
}

/** Notifications. A listener may be called with nothing changed, so it reads the state again. */
export interface EventPort {
  /** v2: a change to `cgroup.events`, `memory.events` or the like. */
  watchFile(path: string, listener: () => void): Release;
  /** v1: an OOM in the memory cgroup at `directory`, or its removal. */
  watchOom(directory: string, listener: () => void): Release;
  /** v2: writes `trigger`, such as `some 100000 2000000`, to a pressure file. `listener` is called only when it fires. */
  watchPressure?(path: string, trigger: string, listener: () => void): Release;
}

export interface ProcessPort {
  readonly ownPid: number;
  readonly ownUid: number;
  /** Throws ESRCH when the process is gone. */
  signal(pid: number, signal: NodeJS.Signals): void;
}

/** A 64-bit field at `offset` in `holder` that must contain the address of `target` during a system call. */
export interface BpfPointer {
  readonly holder: Uint8Array;
  readonly offset: number;
  readonly target: Uint8Array;
}

export interface BpfPort {
  /** `bpf(command, attr, attr.length)`. The kernel may write to `attr` and to each pointer's target. */
  call(command: number, attr: Uint8Array, pointers?: readonly BpfPointer[]): number;
  /** A descriptor for a cgroup's directory, to attach to. */
  openDirectory(path: string): number;
  close(descriptor: number): void;
}

export interface Clock {
  /** Milliseconds since the Unix epoch. */
  now(): number;
  /** Calls `callback` once, after `delayMs`, which may exceed `setTimeout`'s 24 days. */
  after(delayMs: number, callback: () => void): Release;
}
