import type { KernelPorts, Membership, Release } from "@cgwarden/core";
import type { VirtualClock } from "./clock.ts";

export type FakeLayout =
  | "v2"
  | "v1"
  | "hybrid"
  | "split"
  | "stacked"
  | "comount"
  | "devcgroup1"
  | "devcgroup2"
  | "none"
  | "systemd"
  | "systemd-hybrid"
  | "systemd-v1";

/** One line of a custom layout. A later mount covers an earlier one. */
export interface FakeMount {
  readonly path: string;
  readonly type: "cgroup2" | "cgroup" | "tmpfs";
  /** For v1: controllers, `name=...` and `noprefix`. For v2: `nsdelegate`. */
  readonly options?: readonly string[];
  /** The cgroup that the mount shows, as in a container without a cgroup namespace. Default: `/`. */
  readonly root?: string;
  readonly readOnly?: boolean;
}

/** `6.12` is built as Debian builds it: memory and cpuset cannot be mounted on v1. */
export type KernelVersion = "4.19" | "5.10" | "6.1" | "6.12";

export interface FakeKernelOptions {
  /** Default: `v2`. */
  readonly layout?: FakeLayout | readonly FakeMount[];
  /** Default: `6.1`. */
  readonly version?: KernelVersion;
  /** A count, or a list such as `0-3,8-11`. Default: 4. */
  readonly cpus?: number | string;
  /** A list of NUMA nodes. Default: `0`. */
  readonly memoryNodes?: string;
  /** Default: 8 GiB. */
  readonly memoryBytes?: number;
  /** Default: 0. */
  readonly swapBytes?: number;
  /** Whole disks, as `major:minor`. Default: `8:0`. */
  readonly disks?: readonly string[];
  /** Names for `rdma.max`. Default: none. */
  readonly rdmaDevices?: readonly string[];
  /** Names for `misc.max`. Default: none. */
  readonly miscResources?: readonly string[];
  /** As with the boot option `cgroup_disable`. */
  readonly disabledControllers?: readonly string[];
  /** Default: true. */
  readonly swapAccounting?: boolean;
  /** Whether there are pressure files. Default: true where the version has them. */
  readonly pressure?: boolean;
  /** More files outside cgroupfs, or other text for built-in ones, by path. */
  readonly files?: Readonly<Record<string, string>>;
  /** Default: a clock that advances by itself whenever the event loop is idle. */
  readonly clock?: VirtualClock;
}

export interface FakeKernel {
  /** The ports of a client that runs as root. */
  readonly ports: KernelPorts;
  readonly clock: VirtualClock;
  /** Every change that a client has asked for, refused ones included, oldest first. */
  readonly writes: readonly LoggedWrite[];
  /** Starts another program that uses the kernel, with its own pid, user, locks, watches and descriptors. */
  connect(options?: ClientOptions): FakeClient;
  /** Starts a process. Throws the errno that joining its cgroup would give. */
  spawn(options?: SpawnOptions): FakeProcess;
  /** The live process with this pid. */
  process(pid: number): FakeProcess | undefined;
  /** The live processes that came from `spawn` or `fork`. */
  processes(): FakeProcess[];
  /** Makes the v2 cgroup at `directory`, passes every controller down to it and hands it to `uid`, as systemd does. */
  delegate(directory: string, uid: number): void;
  /** Makes matching operations fail, until the fault is used up or released. */
  inject(fault: Fault): Release;
  /** Calls `listener` before each operation of any client: the place to stage a race. */
  beforeOperation(listener: (operation: Operation) => void): Release;
  /** The names of the device programs attached to the v2 cgroup at `directory`. */
  devicePrograms(directory: string): string[];
  /** Takes every other CPU offline. */
  setOnlineCpus(list: string): void;
  clearWrites(): void;
}

export interface SpawnOptions {
  /** A group's `membership`, or a cgroup's directory. Default: where init is. */
  readonly cgroup?: Membership | string;
  readonly uid?: number;
  readonly command?: string;
  /** A pid of your choice, to stage the reuse of one. */
  readonly pid?: number;
  /** Signals that do not end it. SIGKILL always does. */
  readonly ignoredSignals?: readonly NodeJS.Signals[];
  /** Virtual time from a fatal signal to its death. Default: 0, which is still after the call that sent it. */
  readonly exitDelayMs?: number;
  /** Virtual time that it takes to freeze. `Infinity` holds a v1 cgroup in `FREEZING`. */
  readonly freezeDelayMs?: number;
  /** Whether it forks before every operation of every client, up to 200 live children. */
  readonly forkStorm?: boolean;
}

export interface ClientOptions {
  readonly uid?: number;
  readonly cgroup?: Membership | string;
  /** Makes the client's cgroups the roots of all that it sees, as in a container. */
  readonly cgroupNamespace?: boolean;
  /** Whether its cgroup mounts are read-only. */
  readonly readOnly?: boolean;
}

export interface FakeClient {
  readonly ports: KernelPorts;
  readonly process: FakeProcess;
  /** Dies as by `kill -9`: its locks, watches, timers and descriptors end, and each later call throws `ECRASHED`. */
  crash(): void;
  /** Crashes right after `count` more changes have taken effect. The last one's call throws too. */
  crashAfterWrites(count: number): Release;
}

export interface ExitStatus {
  readonly code?: number;
  readonly signal?: NodeJS.Signals;
}

export interface FakeProcess {
  readonly pid: number;
  readonly uid: number;
  readonly command: string;
  readonly alive: boolean;
  readonly frozen: boolean;
  /** Set once it is dead. */
  readonly status: ExitStatus | undefined;
  readonly exited: Promise<ExitStatus>;
  /** The signals that it was sent, in order. */
  readonly signals: readonly NodeJS.Signals[];
  /** The CPUs that it may run on. */
  cpus(): number[];
  /** The directory of its cgroup in the hierarchy that has `controller`; by default, in the v2 one. */
  cgroup(controller?: string): string | undefined;
  /** Throws EAGAIN past `pids.max`. The child has its parent's options unless given others. */
  fork(options?: Omit<SpawnOptions, "cgroup">): FakeProcess;
  exit(code?: number): void;
  kill(signal?: NodeJS.Signals): void;
  /** Touches anonymous memory, or frees it if negative. Past a limit, the OOM killer picks the largest process. */
  allocate(bytes: number): void;
  /** Adds to the counters of its cgroups. */
  consume(usage: Usage): void;
  /** Throws EPERM if its cgroup denies `access`: any of `r`, `w` and `m`. */
  openDevice(type: "b" | "c", major: number, minor: number, access?: string): void;
}

export interface Usage {
  readonly userMicros?: number;
  readonly systemMicros?: number;
  readonly throttledMicros?: number;
  /** Time stalled, for all three pressure files. It fires their triggers. */
  readonly stalledMicros?: number;
  /** Page cache, which is reclaimed before anything is killed. */
  readonly cacheBytes?: number;
  /** On the first disk, as one operation each. */
  readonly readBytes?: number;
  readonly writeBytes?: number;
}

export type OperationName =
  "read" | "write" | "mkdir" | "rmdir" | "rename" | "list" | "lock" | "watch" | "signal" | "bpf";

export interface Operation {
  readonly operation: OperationName;
  /** The path; for `signal` the pid; for `bpf` the command, such as `PROG_ATTACH`. */
  readonly path: string;
  /** The text written, the new name or the signal. */
  readonly text?: string;
  /** The client's pid. */
  readonly pid: number;
}

export interface LoggedWrite extends Operation {
  /** The errno, if it was refused. */
  readonly error?: string;
}

export interface Fault {
  /** The errno's name. */
  readonly code: string;
  /** Default: any. */
  readonly operation?: OperationName;
  /** A string matches the end of the path. Default: any. */
  readonly path?: string | RegExp;
  /** Only this client's operations. */
  readonly pid?: number;
  /** Matching operations to let through first. Default: 0. */
  readonly skip?: number;
  /** Default: 1. */
  readonly times?: number;
}
