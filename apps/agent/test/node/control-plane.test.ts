import { tmpdir } from "node:os";
import { createFakeKernel } from "@cgwarden/fake-fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { createFakeFolders } from "../../src/allocdir/fake-folders.test-support.ts";
import { defaultAgentConfig } from "../../src/config/agent-config.ts";
import { createFakeTaskHost } from "../../src/keeper/fake-host.test-support.ts";
import { openConfigured } from "../../src/node/control-planes.ts";
import { describeMachine } from "../../src/node/machine.ts";
import { startNode } from "../../src/node/start-node.ts";
import { createMemoryStore } from "../../src/store/memory-store.ts";
import { standInServer } from "../cluster/stand-in-server.ts";
import { allocationOf, task } from "../support/runner-rig.ts";
import { eventually } from "../support/task-launches.ts";

const allocation = allocationOf(task("t", "serve"));
const job = { Namespace: "default", JobID: "j" };

/** How a user gives each control plane work, and takes it away. */
const PLANES = {
  "the local scheduler": async () => ({
    servers: [],
    submit: (node) => node.scheduler.register(allocation.Job),
    stop: (node) => node.scheduler.deregister(job),
    goAway() {},
  }),
  "Nomad's servers": async () => {
    const server = await standInServer();
    return {
      servers: [server.address],
      submit: async () => server.state.put(allocation),
      stop: async () => server.state.put({ ID: allocation.ID, DesiredStatus: "stop" }),
      goAway: server.stop,
    };
  },
};

describe.each(Object.entries(PLANES))("under %s", (_name, openPlane) => {
  async function setUp() {
    const plane = await openPlane();
    const client = { ...defaultAgentConfig.client, servers: plane.servers };
    const config = { ...defaultAgentConfig, client, dataDir: tmpdir() };
    const [host, store] = [createFakeTaskHost(createFakeKernel()), createMemoryStore()];
    const parts = {
      ...{ config, host, store, dev: true, folders: createFakeFolders(), enforcement: { bestEffort: false } },
      machine: await describeMachine({ id: "node", config, dev: true }),
      log: { debug() {}, info() {}, warn() {}, error: (message) => expect.unreachable(message) },
    };
    const stored = () => JSON.stringify([store.values("allocations"), store.values("cluster")]);
    async function start() {
      const calls = [];
      const noting = (runner) => ({
        ...runner,
        restore(allocations, options) {
          calls.push(`restore ${allocations.length}`);
          return runner.restore(allocations, options);
        },
        apply(given) {
          calls.push(`${given.DesiredStatus}${stored().includes(`"ID":"${given.ID}"`) ? "" : ", not stored"}`);
          runner.apply(given);
        },
      });
      const node = await startNode(parts, async (context) => {
        const opened = await openConfigured(context);
        return { start: (runner) => opened.start(noting(runner)) };
      });
      onTestFinished(() => node.close());
      return { ...node, calls, statuses: () => node.state.allocations(job).map(({ state }) => state.ClientStatus) };
    }
    const first = await start();
    await plane.submit(first);
    await eventually(first.statuses).toEqual(["running"]);
    return { plane, start, first, alive: () => host.runs.map(({ process }) => process.alive) };
  }

  test("the runner is restored first, and hears of an allocation only once that is stored", async () => {
    const { first } = await setUp();
    expect([first.calls[0], new Set(first.calls.slice(1))]).toEqual(["restore 0", new Set(["run"])]);
    expect(first.state.job(job).ID).toBe("j");
  });

  test("a stop ends the task, and wakes a query that waits for the change", async () => {
    const { plane, first, alive } = await setUp();
    const index = first.state.index("allocations");
    const changed = first.state.changed(index, new AbortController().signal, "allocations");
    await plane.stop(first);
    await changed;
    expect(first.state.index("allocations")).toBeGreaterThan(index);
    await eventually(first.statuses).toEqual(["complete"]);
    expect(alive()).toEqual([false]);
  });

  test("closing leaves the task running, and the next node takes it up from the store alone", async () => {
    const { plane, start, first, alive } = await setUp();
    await first.close();
    plane.goAway();
    const second = await start();
    expect([second.calls, second.statuses(), alive()]).toEqual([["restore 1"], ["running"], [true]]);
  });
});
