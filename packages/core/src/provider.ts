import type { CgroupBackend } from "./backend.ts";
import type { CgroupHost } from "./host.ts";
import type { KernelPorts } from "./ports.ts";

export interface TreeOptions {
  /**
   * The cgroup that holds the groups. By default it is Nomad's: `nomad.slice` on v2 and `nomad` on v1. `/a` starts at
   * the mount, `./a` at this process's own cgroup, and `a` at the first of the two that this user may write to.
   */
  readonly parent?: string | undefined;
  /** The cores that the groups may use, such as `"0-3"`. By default, those that the parent has; all, if it is new. */
  readonly cores?: string | undefined;
  /** Opens on a host without the cpu or memory controller too. `unsupported` then says what cannot be enforced. */
  readonly bestEffort?: boolean | undefined;
  /** Controllers that cost every group something and few need, so are used only if named. */
  readonly controllers?: readonly OptionalController[] | undefined;
}

/** The last three matter on v1 alone. */
export type OptionalController = "rdma" | "misc" | "net_cls" | "net_prio" | "perf_event";

export interface BackendOptions extends TreeOptions {
  readonly ports: KernelPorts;
  readonly host: CgroupHost;
}

export interface MigrationResult {
  /** What was done, or in a dry run would be, in order and in words. Empty if the tree was right already. */
  readonly steps: readonly string[];
}

/** A kind of backend, such as `cg1` or `cg2`. */
export interface BackendProvider<Backend extends CgroupBackend = CgroupBackend> {
  open(options: BackendOptions): Promise<Backend>;
  migrate?(options: BackendOptions & { readonly dryRun?: boolean | undefined }): Promise<MigrationResult>;
}
