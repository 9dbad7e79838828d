import { type Clock, systemClock } from "@cgwarden/core";
import type { AgentConfig } from "../config/agent-config.ts";
import { UserError } from "../model/errors.ts";
import { type DriverStatus, type LocalNode, mhzPerCore } from "../model/local-node.ts";
import type { NodeContext } from "../ports/context.ts";
import type { OpenControlPlane, Scheduling } from "../ports/control-plane.ts";
import type { Features } from "../ports/features.ts";
import type { AllocationFolders } from "../ports/folders.ts";
import type { NodeRunner } from "../ports/node-runner.ts";
import type { Store } from "../ports/store.ts";
import type { TaskHost } from "../ports/task-host.ts";
import { FeatureLoader } from "../runner/feature-loader.ts";
import { createNodeRunner } from "../runner/node-runner.ts";
import type { Enforcement } from "../runner/options.ts";
import { runnerStore } from "../store/runner-store.ts";
import type { Log } from "../util/log.ts";
import { FEATURES } from "./features.ts";
import type { Machine } from "./machine.ts";

/** The caller opens these, and closes them after the node. */
export interface NodeParts {
  readonly machine: Machine;
  readonly config: AgentConfig & { readonly dataDir: string };
  /** `raw_exec` is on unless the config turns it off. */
  readonly dev: boolean;
  readonly enforcement: Enforcement;
  readonly host: TaskHost;
  readonly folders: AllocationFolders;
  readonly store: Store;
  readonly log: Log;
  /** Hears of the events of the restore too. */
  readonly onEvent?: Parameters<NodeRunner["onEvent"]>[0];
  /** All that cgwarden has, by default. */
  readonly features?: Features;
  /** This process's own, by default. */
  readonly surroundings?: Surroundings;
}

export interface Surroundings {
  readonly clock: Clock;
  readonly random: () => number;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly isRoot: boolean;
}

const OF_THIS_PROCESS: Surroundings = {
  clock: systemClock,
  random: Math.random,
  env: process.env,
  isRoot: process.getuid?.() === 0,
};

/** The one wiring of a node, for `agent`, `run` and tests. Closing it leaves the tasks running. */
export async function startNode<Started extends Scheduling>(
  parts: NodeParts,
  openControlPlane: OpenControlPlane<Started>,
): Promise<NodeContext & Started> {
  const { config, dev, enforcement, host, folders, store, log, onEvent, features = FEATURES } = parts;
  const { clock, random, env: hostEnv, isRoot } = parts.surroundings ?? OF_THIS_PROCESS;
  const featureContext = { config, dev, isRoot, host, folders };
  const probes = features.drivers.map(async (driver) => [driver.name, await driver.probe(featureContext)] as const);
  const node = withDrivers(parts.machine, Object.fromEntries(await Promise.all(probes)));
  const context = { config, dev, dataDir: config.dataDir, node, cgroups: enforcement.cgroups, store, clock, log };
  const controlPlane = await openControlPlane(context);
  const runner = createNodeRunner({
    ...{ node, config, folders, enforcement, clock, random, hostEnv },
    features: new FeatureLoader(features, featureContext),
    mhzPerCore: mhzPerCore(node.resources),
    store: runnerStore(store),
    warn: (message) => log.warn(message),
  });
  if (onEvent) runner.onEvent(onEvent);
  try {
    const started = await controlPlane.start(runner);
    return { ...context, ...started, runner, close: () => started.close().finally(() => runner.detach()) };
  } catch (error) {
    await runner.detach();
    throw error;
  }
}

function withDrivers(machine: Machine, drivers: Readonly<Record<string, DriverStatus>>): LocalNode {
  const statuses = Object.entries(drivers);
  const healthy = statuses.filter(([, { healthy }]) => healthy).map(([name]) => [`driver.${name}`, "1"]);
  if (healthy.length === 0) {
    const reasons = statuses.map(([name, { description }]) => `${name}: ${description}`).sort();
    throw new UserError(
      `No driver can run tasks (${reasons.join("; ")}). ` +
        'Enable raw_exec with plugin "raw_exec" { config { enabled = true } }, or use --dev.',
    );
  }
  return { ...machine, drivers, Attributes: { ...machine.Attributes, ...Object.fromEntries(healthy) } };
}
