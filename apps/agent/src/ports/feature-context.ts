import type { CgroupBackend } from "@cgwarden/core";
import type { AgentConfig } from "../config/agent-config.ts";
import type { NodeIdentity } from "../model/node.ts";
import type { NodeClock } from "../util/steady-clock.ts";
import type { ConsulServices } from "./consul.ts";
import type { AllocationFolders } from "./folders.ts";
import type { OtherNodes } from "./other-nodes.ts";
import type { Backlog, TaskHost } from "./task-host.ts";
import type { WorkloadApi } from "./workloads.ts";

/** All that a driver or a hook has of the node. It does not tell who places the work. */
export interface FeatureContext {
  readonly config: AgentConfig;
  /** What is off for safety's sake is on, unless the config turns it off. */
  readonly dev: boolean;
  readonly isRoot: boolean;
  /** Absent where no cgroup is used. */
  readonly cgroups?: Pick<CgroupBackend, "version" | "parent"> | undefined;
  readonly host: TaskHost;
  readonly folders: AllocationFolders;
  readonly node: Pick<NodeIdentity, "ID" | "Name" | "Datacenter">;
  readonly workloads: WorkloadApi;
  /** Listens on a new Unix socket at `path`, and gives what closes it. */
  serveTaskApi(path: string): Promise<() => Promise<void>>;
  /** Loads the code for it when it is first asked. */
  consulServices(): Promise<ConsulServices>;
  /** Absent for a node on its own. */
  readonly otherNodes?: OtherNodes | undefined;
  /** Private to the agent, and kept across its restarts. A feature may make a folder of its own name in it. */
  readonly stateDir: string;
  readonly clock: NodeClock;
  /** For a failure that no task is there to record. */
  warn(message: string): void;
  /** Wants a copy of the output that does not pass through `host`. */
  readonly onOutput?: ((runId: string, stream: "stdout" | "stderr", bytes: Uint8Array) => Backlog) | undefined;
}
