import type { Duplex, Readable, Writable } from "node:stream";
import type { Membership } from "../backend.ts";

export type Launch = (argv: readonly string[], options?: LaunchOptions) => Promise<Child>;

export interface LaunchOptions {
  /** The program's first instruction runs inside it. */
  readonly cgroup?: { readonly membership: Membership } | undefined;
  /** `name`, `uid`, `name:group` or `uid:gid`, or the ids themselves. The default is this process's user. */
  readonly user?: string | UserIds | undefined;
  /** As in `child_process`, in place of `user`. With `uid` alone, the group is that account's, never this process's. */
  readonly uid?: number | undefined;
  readonly gid?: number | undefined;
  /** The whole environment. The default is `process.env`. */
  readonly env?: Readonly<Record<string, string | undefined>> | undefined;
  /** As the program sees it. The default is this process's, or `/` under `root` or `join`. */
  readonly cwd?: string | undefined;
  /** Where to look for a command that has no slash. The default is the `PATH` of `env`. */
  readonly searchPath?: readonly string[] | undefined;
  /** The default is `["ignore", "inherit", "inherit"]`. A size gives the program a terminal for all three. */
  readonly stdio?: Stdio | readonly [Stdio, Stdio, Stdio] | TerminalSize | undefined;
  /** From -1000 to 1000. The default is 0, whatever this process has. */
  readonly oomScoreAdj?: number | undefined;
  /** Set before the user changes, so root may raise a hard one. The others are this process's. */
  readonly rlimits?: Readonly<Partial<Record<RlimitName, Rlimit>>> | undefined;
  /** New namespaces. With `pid` the program is process 1, and so gets only the signals that it handles, and SIGKILL. */
  readonly namespaces?: readonly Namespace[] | undefined;
  /** Needs a new `uts` namespace. */
  readonly hostname?: string | undefined;
  /** Needs a new `pid` namespace. Process 1 is then an init that reaps orphans, passes signals on and ends with the program. */
  readonly init?: boolean | undefined;
  /** A root of its own, in a new mount namespace. */
  readonly root?: Root | undefined;
  /** Enters namespaces of a running process. With `mount` comes its root. */
  readonly join?: { readonly pid: number; readonly namespaces: readonly Namespace[] } | undefined;
  /** Enters namespaces by their files, such as `{ network: "/run/netns/blue" }`. */
  readonly joinFiles?: Readonly<Partial<Record<"network" | "uts" | "ipc", string>>> | undefined;
  /** All that the program may ever hold, such as `net_bind_service`, or `all`. It holds them as any user. */
  readonly capabilities?: readonly string[] | undefined;
  /**
   * Keeps the program from tracing any process but its descendants, and so from leaving its root by way of another's
   * `/proc/<pid>/root`. It also cannot mount. Needs Landlock, of Linux 5.19 or later.
   */
  readonly confineTracing?: boolean | undefined;
  /** Makes set-user-ID bits and file capabilities void. */
  readonly noNewPrivileges?: boolean | undefined;
  /** Filters the system calls of the program and all that it starts. It implies `noNewPrivileges`. */
  readonly seccomp?: Seccomp | undefined;
  /** Sends `killSignal` when it aborts. If it has already, nothing is started. */
  readonly signal?: AbortSignal | undefined;
  /** Sends `killSignal` after this many milliseconds. */
  readonly timeout?: number | undefined;
  /** The default is SIGTERM, or SIGKILL for a program that is process 1 and so would not get that. */
  readonly killSignal?: NodeJS.Signals | number | undefined;
  /** Appended to an existing file just before the program runs: proof of the start, should this process die during it. */
  readonly receipt?: { readonly path: string; readonly text: string } | undefined;
}

/** As in setrlimit(2), without `RLIMIT_`. */
export type RlimitName =
  | "cpu"
  | "fsize"
  | "data"
  | "stack"
  | "core"
  | "rss"
  | "nproc"
  | "nofile"
  | "memlock"
  | "as"
  | "locks"
  | "sigpending"
  | "msgqueue"
  | "nice"
  | "rtprio"
  | "rttime";

export interface Rlimit {
  readonly soft: number | "max";
  readonly hard: number | "max";
}

/** A new `network` has only loopback, which is up. */
export type Namespace = "pid" | "ipc" | "mount" | "network" | "uts";

/** System calls by name: all but `allow` are refused, or only `deny`. A name that this architecture lacks is no error. */
export type Seccomp = ({ readonly allow: readonly string[] } | { readonly deny: readonly string[] }) & {
  /** What a refused call gets. The default is EPERM. */
  readonly action?: "EPERM" | "ENOSYS" | "kill" | undefined;
};

/** A number is a descriptor of this process, which must stay open until `launch` has settled. */
export type Stdio = "ignore" | "inherit" | "pipe" | number;

export interface UserIds {
  readonly uid: number;
  readonly gid: number;
  readonly groups?: readonly number[];
}

/** An empty tmpfs with `/proc`, a read-only `/sys`, a minimal `/dev` and the binds. */
export interface Root {
  readonly binds: readonly Bind[];
  /** Host paths that appear empty where they lie inside a bind. */
  readonly hidden?: readonly string[];
}

export interface Bind {
  readonly source: string;
  /** The default is `source`. */
  readonly target?: string;
  /** The default is read-only, mounts below it included. */
  readonly writable?: boolean;
  /** Never follows a symlink at `source` itself. Set it where others can write to the folder that holds `source`. */
  readonly noFollow?: boolean;
  /** For a read-only folder: another, whose files appear among its own and win. Not followed if it is a symlink. */
  readonly overlay?: string | undefined;
}

export interface TerminalSize {
  readonly rows: number;
  readonly columns: number;
}

/** The controlling side of a terminal: write the keys, read the screen. */
export interface Terminal extends Duplex {
  resize(size: TerminalSize): void;
}

/** One field is set, or none if other code in this process has reaped the child. */
export interface Exit {
  readonly code?: number;
  /** Its number, as in `os.constants.signals`. */
  readonly signal?: number;
}

export interface Child {
  /** Also the id of its session and process group. With `init`, it is the init's. */
  readonly pid: number;
  /** It never rejects. */
  readonly exited: Promise<Exit>;
  /** Each is present where `stdio` says `pipe`. */
  readonly stdin?: Writable;
  readonly stdout?: Readable;
  readonly stderr?: Readable;
  readonly terminal?: Terminal;
  /** The default is SIGTERM. Once the child has ended this does nothing, so a reused pid is never hit. */
  kill(signal?: NodeJS.Signals | number): void;
  /** Lets this process exit while the child runs. */
  unref(): void;
}
