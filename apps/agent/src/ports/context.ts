import type { CgroupBackend, Clock } from "@cgwarden/core";
import type { AgentConfig } from "../config/agent-config.ts";
import type { LocalNode } from "../model/local-node.ts";
import type { Log } from "../util/log.ts";
import type { NodeRunner } from "./node-runner.ts";
import type { Scheduler, SchedulerState } from "./scheduler.ts";
import type { Store } from "./store.ts";

/** The parts of an agent that exist before anything is placed. */
export interface NodeContext {
  readonly config: AgentConfig;
  readonly dev: boolean;
  /** Absolute. */
  readonly dataDir: string;
  /** Inside `dataDir` by default. Only the agent's user may enter it. */
  readonly stateDir: string;
  readonly node: LocalNode;
  readonly runner: NodeRunner;
  /** Absent with `--no-cgroups`. */
  readonly cgroups?: CgroupBackend | undefined;
  readonly store: Store;
  readonly clock: Clock;
  readonly log: Log;
}

/** Where allocations come from: the local scheduler, or Nomad's servers. Its start calls `runner.restore`. */
export interface Placement {
  readonly state: SchedulerState;
  /** Absent when Nomad's servers place the work. */
  readonly scheduler?: Scheduler | undefined;
  close(): Promise<void>;
}

/** What the HTTP API serves. */
export interface AgentContext extends NodeContext, Omit<Placement, "close"> {}
