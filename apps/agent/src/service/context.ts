import type { CgroupBackend, Clock } from "@cgwarden/core";
import type { AgentConfig } from "../config/agent-config.ts";
import type { NodeRunner } from "../model/node-runner.ts";
import type { LocalNode } from "../scheduler/local-node.ts";
import type { Scheduler, SchedulerState } from "../scheduler/types.ts";
import type { Store } from "../store/store.ts";
import type { Log } from "./log.ts";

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
