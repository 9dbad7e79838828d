import type { CgroupBackend } from "@cgwarden/core";
import type { Resolver } from "@cgwarden/jobspec";
import type { NodeIdentity } from "../model/node.ts";
import type { NumaNodes } from "../model/numa.ts";
import type { FeatureContext } from "../ports/feature-context.ts";
import type { RunnerStore } from "../ports/node-runner.ts";
import type { NodeClock } from "../util/steady-clock.ts";
import type { FeatureLoader } from "./feature-loader.ts";

export interface RunnerOptions extends Pick<FeatureContext, "config" | "folders" | "otherNodes"> {
  readonly node: NodeIdentity;
  /** What a task's `cpu` is measured against. */
  readonly mhzPerCore: number;
  readonly numaNodes?: NumaNodes | undefined;
  readonly enforcement: Enforcement;
  /** The runner closes it when it detaches. */
  readonly features: FeatureLoader;
  readonly store: RunnerStore;
  readonly clock: NodeClock;
  readonly bootId: string;
  /** When a live process started. With its pid, that names it within one boot. */
  birthOf(pid: number): number | undefined;
  /** From 0 up to 1, for the jitter of restarts. */
  readonly random: () => number;
  /** The agent's own environment, which tasks inherit. */
  readonly hostEnv: Readonly<Record<string, string | undefined>>;
  /** Told of a failure that is being retried or has no task to be recorded on. */
  readonly warn: (message: string) => void;
}

export interface Enforcement {
  /** Absent with `--no-cgroups`, and in best-effort mode on a host that has none for us. */
  readonly cgroups?: CgroupBackend;
  /** In best-effort mode, why `cgroups` is absent. */
  readonly unavailable?: string;
  readonly bestEffort: boolean;
}

/** The options, with what is worked out from them once for all tasks. */
export interface RunnerContext extends RunnerOptions {
  readonly nodeVariable: Resolver;
  readonly inheritedEnv: ReadonlyMap<string, string>;
  /** Runs `start` when its turn comes, so that a burst of starts leaves room for requests. */
  readonly queueStart: <T>(start: () => Promise<T>) => Promise<T>;
  /** Aborted once the runner has let go of its tasks. */
  readonly detached: AbortSignal;
}
