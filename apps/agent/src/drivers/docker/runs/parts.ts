import type { EngineConfig } from "../../../config/engine-config.ts";
import type { FeatureContext } from "../../../ports/feature-context.ts";
import type { Engine } from "../engine/engine.ts";

/** What all of one driver's runs share. */
export interface DriverParts extends Pick<FeatureContext, "clock" | "node" | "warn" | "onOutput"> {
  readonly engine: Engine;
  readonly plugin: EngineConfig;
  /** Aborts when the agent lets go. */
  readonly closed: AbortSignal;
  /** Becomes an event of the run's task. */
  notify(run: string, message: string): void;
}
