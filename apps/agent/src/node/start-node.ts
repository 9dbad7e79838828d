import { join } from "node:path";
import type { AgentConfig } from "../config/agent-config.ts";
import { mhzPerCore } from "../model/local-node.ts";
import type { NodeContext } from "../ports/context.ts";
import type { ControlPlane, OpenControlPlane, Scheduling } from "../ports/control-plane.ts";
import type { FeatureContext } from "../ports/feature-context.ts";
import type { Features } from "../ports/features.ts";
import type { AllocationFolders } from "../ports/folders.ts";
import type { NodeRunner } from "../ports/node-runner.ts";
import type { Store } from "../ports/store.ts";
import type { TaskHost } from "../ports/task-host.ts";
import { FeatureLoader } from "../runner/feature-loader.ts";
import { createNodeRunner } from "../runner/node-runner.ts";
import type { Enforcement } from "../runner/options.ts";
import { runnerStore } from "../store/runner-store.ts";
import { Latch } from "../util/latch.ts";
import type { Log } from "../util/log.ts";
import { showTimesBy } from "../util/steady-clock.ts";
import { ConsulWatch } from "./consul-watch.ts";
import { DriverHealth } from "./driver-health.ts";
import { DynamicMeta } from "./dynamic-meta.ts";
import { FEATURES } from "./features.ts";
import type { Machine } from "./machine.ts";
import { providerProblem } from "./providers.ts";
import { keepTime, ofThisProcess, type Surroundings } from "./surroundings.ts";
import { watchVault } from "./vault-watch.ts";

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
  readonly onOutput?: FeatureContext["onOutput"];
  /** How long the start waits for an engine to answer. */
  readonly probePatienceMs?: number;
  /** All that cgwarden has, by default. */
  readonly features?: Features;
  /** This process's own, by default. */
  readonly surroundings?: Surroundings;
}

const PROBE_PATIENCE_MS = 3000;

/** The one wiring of a node, for `agent`, `run` and tests. Closing it leaves the tasks running. */
export async function startNode<Started extends Scheduling>(
  parts: NodeParts,
  openControlPlane: OpenControlPlane<Started>,
): Promise<NodeContext & Started> {
  const { config, dev, enforcement, host, folders, log, onEvent, features = FEATURES } = parts;
  const surroundings = parts.surroundings ?? ofThisProcess();
  const { random, env: hostEnv, isRoot, bootId, birthOf } = surroundings;
  const { clock, store } = keepTime(parts.store, surroundings);
  showTimesBy(clock);
  const meta = new DynamicMeta(parts.machine.Meta, store);
  const machine = { ...parts.machine, Meta: meta.values };
  const { onOutput, probePatienceMs = PROBE_PATIENCE_MS } = parts;
  const { dataDir } = config;
  const warn = (message: string): void => log.warn(message);
  const stateDir = config.client.stateDir ?? join(dataDir, "client");
  const consul = new ConsulWatch({ config, store, clock, log });
  const vault = watchVault({ config, store, clock, log });
  let controlPlane: ControlPlane<Started>;
  const scheduling = new Latch<Scheduling>();
  const featureContext: FeatureContext = {
    ...{ config, dev, isRoot, host, folders, stateDir, clock, warn, onOutput, node: machine },
    // Drivers are probed before there is a control plane, but only hooks ask it anything.
    workloads: {
      setServices: (...change) => controlPlane.workloads.setServices(...change),
      services: (...query) => controlPlane.workloads.services(...query),
      serviceNames: (...query) => controlPlane.workloads.serviceNames(...query),
      variable: (...query) => controlPlane.workloads.variable(...query),
      variables: (...query) => controlPlane.workloads.variables(...query),
      whyNeverSet: (...query) => controlPlane.workloads.whyNeverSet(...query),
      identity: (...query) => controlPlane.workloads.identity(...query),
    },
    serveTaskApi: async (path) => {
      const { serveTaskApi } = await import("../api/task-api/server.ts");
      return serveTaskApi(path, { log, config, problem, scheduling: scheduling.promise });
    },
    consulServices: () => consul.services(),
  };
  const described = {
    ...machine,
    Attributes: { ...machine.Attributes, "nomad.service_discovery": `${config.client.nomadServiceDiscovery}` },
    providerProblem: (provider: string) => providerProblem(provider, config, consul.problem, vault.problem),
  };
  const health = new DriverHealth(described, features.drivers, featureContext, log);
  const { node } = health;
  meta.changes.add(() => health.changes.notify());
  const onNodeChange: NodeContext["onNodeChange"] = (listener) => health.changes.add(listener);
  const problem = (): string | undefined => host.stall?.problem;
  const context = {
    config,
    dev,
    dataDir,
    node,
    meta,
    onNodeChange,
    problem,
    cgroups: enforcement.cgroups,
    store,
    clock,
    log,
  };
  let runner: NodeRunner | undefined;
  const letGo = async (): Promise<void> => {
    health.close();
    vault.close();
    await runner?.detach();
    await consul.close();
  };
  try {
    await Promise.all([
      health.start(probePatienceMs),
      consul.start(machine.resources.address, (attributes) => health.note("consul", attributes)),
      vault.start((attributes) => health.note("vault", attributes)),
    ]);
    controlPlane = await openControlPlane(context);
    runner = createNodeRunner({
      ...{ node, config, folders, enforcement, clock, random, hostEnv, warn, bootId, birthOf },
      otherNodes: controlPlane.otherNodes,
      features: new FeatureLoader(features, {
        ...featureContext,
        otherNodes: controlPlane.otherNodes,
        cgroups: enforcement.cgroups,
      }),
      mhzPerCore: mhzPerCore(node.resources),
      numaNodes: node.resources.numaNodes,
      store: runnerStore(store),
    });
    if (onEvent) runner.onEvent(onEvent);
    const started = await controlPlane.start(runner);
    scheduling.open(started);
    await consul.restored();
    return { ...context, ...started, runner, close: () => started.close().finally(letGo) };
  } catch (error) {
    await letGo();
    throw error;
  }
}
