import type { AgentConfig } from "../config/agent-config.ts";
import type { AllocationFolders } from "./folders.ts";
import type { TaskHost } from "./task-host.ts";

/** All that a driver or a hook has of the node. It does not tell who places the work. */
export interface FeatureContext {
  readonly config: AgentConfig;
  /** What is off for safety's sake is on, unless the config turns it off. */
  readonly dev: boolean;
  readonly isRoot: boolean;
  readonly host: TaskHost;
  readonly folders: AllocationFolders;
}
