import { tmpdir } from "node:os";
import { createFakeKernel } from "@cgwarden/fake-fs";
import { expect, onTestFinished, test } from "vitest";
import { createFakeFolders } from "../../src/allocdir/fake-folders.test-support.ts";
import { defaultAgentConfig } from "../../src/config/agent-config.ts";
import { openCluster } from "../../src/control/cluster/control-plane.ts";
import { backoffMs } from "../../src/control/cluster/server-connection.ts";
import { requireNoOtherModesTasks } from "../../src/daemon/mode-change.ts";
import { createFakeTaskHost } from "../../src/keeper/fake-host.test-support.ts";
import { describeMachine } from "../../src/node/machine.ts";
import { startNode } from "../../src/node/start-node.ts";
import { createMemoryStore } from "../../src/store/memory-store.ts";
import { fakeEngine } from "../containers/fake-rig.ts";
import { allocationOf, task } from "../support/runner-rig.ts";
import { eventually } from "../support/task-launches.ts";
import { standInServer } from "./stand-in-server.ts";

const service = (ID, overrides = {}, group = "") =>
  allocationOf(`${group}\n${task("t", "serve")}`, { ID, ...overrides });

/** A machine whose store and tasks outlive its agents. */
function machine(server, client = {}, settings = {}) {
  const host = createFakeTaskHost(createFakeKernel());
  const [store, folders] = [createMemoryStore(), createFakeFolders()];
  const config = {
    ...defaultAgentConfig,
    dataDir: tmpdir(),
    rawExec: { enabled: true, noCgroups: false },
    client: { ...defaultAgentConfig.client, servers: [server.address], ...client },
    ...settings,
  };
  const log = { debug() {}, info() {}, warn() {}, error: (message) => expect.unreachable(message) };
  async function startAgent() {
    const machine = await describeMachine({ id: "node", config, dev: true });
    const parts = { machine, config, host, folders, store, log, dev: false, enforcement: { bestEffort: false } };
    const { runner, close } = await startNode(parts, openCluster);
    let stopped: unknown;
    const stop = () => (stopped ??= close());
    onTestFinished(stop);
    return { runner, stop };
  }
  return { host, store, folders, startAgent, alive: () => host.runs.filter(({ process }) => process.alive).length };
}

async function runningOne(group = "", client = {}) {
  const server = await standInServer();
  const node = machine(server, client);
  const agent = await node.startAgent();
  server.state.put(service("a", {}, group));
  await eventually(() => server.state.statusOf("a")).toBe("running");
  return { server, state: server.state, node, agent };
}

test("an allocation is run, stopped and collected as the servers say", async () => {
  const { state, node } = await runningOne();
  state.put({ ID: "a", DesiredStatus: "stop" });
  await eventually(() => state.statusOf("a")).toBe("complete");
  expect(node.alive()).toBe(0);
  expect(node.folders.files.has("a")).toBe(true);
  state.remove("a");
  await eventually(() => node.store.get("cluster", "allocation/a")).toBeUndefined();
  expect(node.folders.files.has("a")).toBe(false);
});

test("an allocation that the servers count as over is never started", async () => {
  const { state, node } = await runningOne();
  for (const ClientStatus of ["complete", "failed", "lost"]) state.put(service(ClientStatus, { ClientStatus }));
  state.put(service("unwanted", { DesiredStatus: "stop" }));
  await eventually(() => state.statusOf("unwanted")).toBe("complete");
  expect(node.host.runs).toHaveLength(1);
});

test("a finished allocation that was collected here does not run again, even after a restart", async () => {
  const { state, node, agent } = await runningOne("", { gcMaxAllocs: 1 });
  state.put(allocationOf(task("t", "exit 0"), { ID: "done", type: "batch" }));
  await eventually(() => state.statusOf("done")).toBe("complete");
  await eventually(() => node.store.get("cluster", "allocation/done")).toBeUndefined();
  await agent.stop();
  await node.startAgent();
  state.put(service("later"));
  await eventually(() => state.statusOf("later")).toBe("running");
  expect(node.host.runs).toHaveLength(3);
});

test("a list older than the last one stops nothing", async () => {
  const { state, node } = await runningOne();
  let staleReplies = 2;
  state.overrides["Node.GetClientAllocs"] = () => (staleReplies-- > 0 ? { Index: 1, Allocs: {} } : undefined);
  state.put(service("b"));
  await eventually(() => staleReplies).toBeLessThan(0);
  await eventually(() => state.statusOf("b")).toBe("running");
  expect(node.alive()).toBe(2);
});

test("a refused report is sent again", async () => {
  const { state } = await runningOne();
  let refusals = 2;
  state.overrides["Node.UpdateAlloc"] = () =>
    refusals-- > 0 ? Promise.reject(new Error("No cluster leader")) : undefined;
  state.put({ ID: "a", DesiredStatus: "stop" });
  await eventually(() => state.statusOf("a")).toBe("complete");
});

test("a malformed frame costs the connection, not the tasks", async () => {
  const { server, state, node } = await runningOne();
  for (const socket of server.sockets) socket.write(Buffer.alloc(64, 0xff));
  await eventually(() => state.callsOf("Node.Register").length).toBe(2);
  expect(node.alive()).toBe(1);
});

test("a restarted agent finds a server that it only heard of, and keeps its secret", async () => {
  const { server, state, node, agent } = await runningOne();
  const other = await standInServer(state);
  state.advertised.push(other.address);
  await eventually(() => node.store.get("cluster", "servers")).toBeDefined();
  await agent.stop();
  server.stop();
  await node.startAgent();
  state.put({ ID: "a", DesiredStatus: "stop", ClientStatus: "lost" });
  await eventually(() => node.alive()).toBe(0);
  const [first, second] = state.callsOf("Node.Register");
  expect([first.AuthToken, second.AuthToken]).toEqual(["", first.Node.SecretID]);
});

test("a node that the servers have forgotten introduces itself again", async () => {
  const { state } = await runningOne("", { introToken: "intro" });
  const refusal = () => Promise.reject(new Error("Permission denied"));
  state.overrides["Node.UpdateStatus"] = refusal;
  state.overrides["Node.Register"] = ({ AuthToken }) => (AuthToken === "intro" ? undefined : refusal());
  await eventually(() => state.callsOf("Node.Register").length).toBeGreaterThan(2);
  const [first, ...later] = state.callsOf("Node.Register");
  expect(later.slice(0, 2).map(({ AuthToken }) => AuthToken)).toEqual([first.Node.SecretID, "intro"]);
});

test("health is reported for the deployment that it was judged for, and for no later one", async () => {
  const update = (time) => `update {\nmin_healthy_time = "${time}"\n}`;
  const { state } = await runningOne();
  state.put(service("a", { DeploymentID: "first" }, update("1ms")));
  await eventually(() => state.allocations.get("a").DeploymentStatus?.Healthy).toBe(true);
  state.put(service("a", { DeploymentID: "second", DeploymentStatus: null, ClientStatus: "unknown" }, update("4m")));
  await eventually(() => state.statusOf("a")).toBe("running");
  expect(state.allocations.get("a").DeploymentStatus).toBeNull();
});

test("with no server, only a group that sets stop_on_client_after is stopped", async () => {
  const { server, state, node, agent } = await runningOne();
  state.put(service("timid", {}, 'disconnect {\nstop_on_client_after = "1ms"\n}'));
  await eventually(() => agent.runner.get("timid")).toBeDefined();
  server.stop();
  await eventually(() => agent.runner.get("timid").state.ClientStatus).toBe("complete");
  expect(node.alive()).toBe(1);
});

test.each([
  { DesiredStatus: "run", asks: true },
  { DesiredStatus: "stop", asks: false },
])("after a stop for want of servers that say $DesiredStatus, an evaluation is asked for: $asks", async (row) => {
  const { state, node, agent } = await runningOne('disconnect {\nstop_on_client_after = "2s"\n}');
  const refusal = () => Promise.reject(new Error("No cluster leader"));
  Object.assign(state.overrides, {
    "Node.Register": refusal,
    "Node.UpdateStatus": refusal,
    "Node.UpdateAlloc": refusal,
  });
  await eventually(() => agent.runner.get("a").state.ClientStatus).toBe("complete");
  expect(node.alive()).toBe(0);

  state.put({ ID: "a", DesiredStatus: row.DesiredStatus });
  const reportedWhenAsked = [];
  state.overrides = {
    "Node.UpdateStatus"({ Status }) {
      if (Status === "initializing") reportedWhenAsked.push(state.statusOf("a"));
    },
  };
  await eventually(() => state.statusOf("a")).toBe("complete");
  // Reports go one after another, so this one follows whatever the last one led to.
  state.put(service("next"));
  await eventually(() => state.statusOf("next")).toBe("running");
  expect(new Set(reportedWhenAsked)).toEqual(new Set(row.asks ? ["complete"] : []));
  await eventually(() => state.callsOf("Node.UpdateStatus").at(-1).Status).toBe("ready");
});

test("a request for an unknown allocation gets the words that Nomad turns into a 404", async () => {
  const { server } = await runningOne();
  await expect(server.connection.call("Allocations.Stats", { AllocID: "b" })).rejects.toThrow(/^Unknown allocation/);
});

test("a data folder changes between local and cluster mode only once its tasks have ended", async () => {
  const { state, node } = await runningOne();
  const leave = () => requireNoOtherModesTasks(node.store, "/data", false);
  expect(leave).toThrow("drain the node first");
  await node.store.write([{ table: "allocations", key: "a", value: { ID: "a" } }]);
  expect(() => requireNoOtherModesTasks(node.store, "/data", true)).toThrow("stop their jobs first");
  state.put({ ID: "a", DesiredStatus: "stop" });
  await eventually(() => state.statusOf("a")).toBe("complete");
  expect(leave).not.toThrow();
});

test("a missing certificate stops the start and names the setting", async () => {
  const tls = { ...defaultAgentConfig.tls, rpc: true, caFile: "/no/such/ca.pem" };
  await expect(machine(await standInServer(), {}, { tls }).startAgent()).rejects.toThrow(/tls\.ca_file.*ca\.pem/);
});

test("pauses double up to a ceiling, and half of each is random", () => {
  expect([1, 2, 3, 5000].map((failures) => backoffMs(failures, 800, () => 1))).toEqual([250, 500, 800, 800]);
  expect(backoffMs(2, 800, () => 0)).toBe(250);
});

test("the node registers again, as ready, when a driver's health changes", async () => {
  const [server, engine] = [await standInServer(), fakeEngine()];
  await machine(server, {}, { docker: { ...defaultAgentConfig.docker, endpoint: engine.endpoint } }).startAgent();
  const registered = () =>
    server.state.callsOf("Node.Register").map(({ Node }) => [Node.Status, Node.Drivers.docker.Healthy]);
  await eventually(registered).toEqual([["initializing", false]]);
  await engine.start();
  await eventually(() => registered().slice(1)).toEqual([["ready", true]]);
});

test.each(["complete", "lost", "unknown"])(
  "a replacement waits until its predecessor elsewhere is %s",
  async (ClientStatus) => {
    const { state, node } = await runningOne();
    state.elsewhere.set("far", { ClientStatus: "running" });
    state.put(service("b", { PreviousAllocation: "far" }, "ephemeral_disk { sticky = true }"));
    const events = () => state.allocations.get("b").TaskStates?.t.Events.map(({ Type }) => Type);
    await eventually(events).toEqual(["Received", "Waiting"]);
    expect(node.alive()).toBe(1);
    state.elsewhere.set("far", { ClientStatus });
    state.remove("nothing");
    await eventually(events).toEqual(["Received", "Waiting", "Data Not Kept", "Task Setup", "Started"]);
  },
);

test("allocations that together are too large for one reply are fetched one by one", async () => {
  const { state } = await runningOne();
  const ids = ["b", "c", "d"];
  state.overrides["Alloc.GetAllocs"] = ({ AllocIDs }) =>
    AllocIDs.length > 1 ? Promise.reject(new Error("too large")) : undefined;
  for (const id of ids) state.put(service(id, {}, `meta { text = "${"x".repeat(300_000)}" }`));
  await eventually(() => ids.map(state.statusOf)).toEqual(ids.map(() => "running"));
});
