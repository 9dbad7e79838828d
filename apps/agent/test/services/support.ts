import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { tmpdir } from "node:os";
import { createFakeKernel } from "@cgwarden/fake-fs";
import { acceptJob, parseJob } from "@cgwarden/jobspec";
import { expect, onTestFinished } from "vitest";
import { createFakeFolders } from "../../src/allocdir/fake-folders.test-support.ts";
import { defaultAgentConfig } from "../../src/config/agent-config.ts";
import { openLocal } from "../../src/control/local/control-plane.ts";
import { createFakeTaskHost } from "../../src/keeper/fake-host.test-support.ts";
import { JOB_FEATURES } from "../../src/node/features.ts";
import { describeMachine } from "../../src/node/machine.ts";
import { startNode } from "../../src/node/start-node.ts";
import { createMemoryStore } from "../../src/store/memory-store.ts";
import { noEngines } from "../support/no-engines.ts";
import { jobText } from "./job-text.ts";

export const soon = (read) => expect.poll(() => read(), { timeout: 25_000, interval: 20 });

export const jobOf = (parts) => acceptJob(parseJob(jobText(parts)), { features: JOB_FEATURES });

/** An HTTP server on loopback, until the test ends. */
export async function serve(handler, tls = undefined) {
  const server = tls ? createSecureServer(tls, handler) : createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { port: server.address().port };
}

/** Answers with `code`, which the test may change. */
export async function target(code = 200) {
  const state = { code, hits: 0 };
  const { port } = await serve((_request, reply) => {
    state.hits++;
    reply.writeHead(state.code).end("the database is down");
  });
  return Object.assign(state, { port });
}

/** A node with imitated tasks and real time. Its store and its tasks outlive `restart`. */
export async function startRig({
  consul = {},
  client = {},
  open = openLocal,
  dataDir = tmpdir(),
  folders = createFakeFolders(),
} = {}) {
  const host = createFakeTaskHost(createFakeKernel());
  const store = createMemoryStore();
  const config = {
    ...{ ...noEngines, dataDir, rawExec: { enabled: true, noCgroups: false } },
    client: { ...defaultAgentConfig.client, cpuTotalComputeMHz: 4000, ...client },
    consul: { ...defaultAgentConfig.consul, ...consul },
  };
  const ref = (JobID = "web") => ({ Namespace: "default", JobID });
  const rig = {
    ...{ host, store, events: [], warnings: [] },
    submit: (parts) => rig.node.scheduler.register(jobOf({ argv: ["serve"], ...parts })),
    stop: (name) => rig.node.scheduler.deregister(ref(name)),
    allocations: (name) => rig.node.state.allocations(ref(name)),
    status: (name) => rig.allocations(name)[0]?.state.ClientStatus,
    deployment: (name) => rig.node.state.deployments(ref(name))[0]?.Status,
    waitsFor: (name) => rig.node.scheduler.progress(ref(name)).blocked.join(),
    listed: () => rig.node.catalog.list(),
    names: () =>
      rig
        .listed()
        .map(({ ServiceName }) => ServiceName)
        .sort(),
    checks: () => rig.node.runner.list().flatMap((running) => running.checks()),
    said: (type) => rig.events.filter(({ Type }) => Type === type).map(({ DisplayMessage }) => DisplayMessage),
    async restart(meanwhile = () => {}) {
      await rig.node?.close();
      await meanwhile();
      const log = { debug() {}, info() {}, warn: (text) => rig.warnings.push(text), error: expect.unreachable };
      const machine = await describeMachine({ id: "node", config, dev: true });
      const onEvent = (_allocation, _task, event) => rig.events.push(event);
      const parts = {
        machine,
        config,
        host,
        folders,
        store,
        log,
        onEvent,
        dev: false,
        enforcement: { bestEffort: false },
      };
      rig.node = await startNode(parts, open);
    },
  };
  await rig.restart();
  onTestFinished(() => rig.node.close());
  return rig;
}
