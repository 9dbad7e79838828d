import type { CgroupBackend, Release } from "@cgwarden/core";
import type { AgentConfig } from "../config/agent-config.ts";
import type { LocalNode } from "../model/local-node.ts";
import type { Log } from "../util/log.ts";
import type { NodeClock } from "../util/steady-clock.ts";
import type { NodeMeta } from "./node-meta.ts";
import type { NodeRunner } from "./node-runner.ts";
import type { Store } from "./store.ts";

/** The parts of a node that its control plane and its API work with. */
export interface NodeContext {
  readonly config: AgentConfig;
  readonly dev: boolean;
  /** Absolute. */
  readonly dataDir: string;
  readonly node: LocalNode;
  readonly meta: NodeMeta;
  /** Called when a driver's health, the attributes or the metadata have changed. */
  onNodeChange(listener: () => void): Release;
  /** Why the node is not healthy, if it is not. */
  problem(): string | undefined;
  readonly runner: NodeRunner;
  /** Absent with `--no-cgroups`. */
  readonly cgroups?: CgroupBackend | undefined;
  readonly store: Store;
  readonly clock: NodeClock;
  readonly log: Log;
}
