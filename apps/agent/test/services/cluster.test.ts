import { expect, test, vi } from "vitest";
import { openCluster } from "../../src/control/cluster/control-plane.ts";
import { standInServer } from "../cluster/stand-in-server.ts";
import { allocationOf, task } from "../support/runner-rig.ts";
import { fakeConsul } from "./fake-consul.ts";
import { block, check, service } from "./job-text.ts";
import { soon, startRig, target } from "./support.ts";

vi.setConfig({ testTimeout: 90_000 });

const placed = (group, overrides = {}) => allocationOf(group + task("t", "serve"), overrides);

async function setUp() {
  const server = await standInServer();
  let workloads: unknown;
  const open = async (context) => {
    const controlPlane = await openCluster(context);
    workloads = controlPlane.workloads;
    return controlPlane;
  };
  const rig = await startRig({ open, client: { servers: [server.address], retryIntervalMs: 200 } });
  const tags = () => [...server.state.services.values()].flatMap(({ Tags }) => Tags);
  return { server, state: server.state, rig, tags, workloads };
}

test("a canary has its canary tags until it is promoted, and what the servers drop is sent again", async () => {
  const { server, state, tags, workloads } = await setUp();
  state.put(
    placed(service("nomad", "a", 'tags = ["live"];canary_tags = ["canary"]'), { DeploymentStatus: { Canary: true } }),
  );
  await soon(tags).toEqual(["canary"]);
  state.put({ ID: "a1", DeploymentStatus: { Canary: false } });
  await soon(tags).toEqual(["live"]);
  state.services.clear();
  for (const socket of server.sockets) socket.destroy();
  await soon(tags).toEqual(["live"]);
  state.put({ ID: "a1", SignedIdentities: { t: "jwt" } });
  const workload = { allocation: { ID: "a1", Namespace: "default" }, task: { Name: "t" } };
  const query = { workload, afterIndex: 1, signal: new AbortController().signal };
  expect(await workloads.services("a", query)).toMatchObject({ index: state.index, value: [{ ServiceName: "a" }] });
  expect(state.callsOf("ServiceRegistration.GetService")).toMatchObject([{ AuthToken: "jwt", MinQueryIndex: 1 }]);
});

test("servers that refuse a deregistration hold up no stop, and the next agent finishes it", async () => {
  const { state, rig, tags } = await setUp();
  state.put(placed(service("nomad", "a", 'tags = ["x"]')));
  await soon(tags).toEqual(["x"]);
  state.overrides["ServiceRegistration.DeleteByID"] = () => Promise.reject(new Error("No cluster leader"));
  state.put({ ID: "a1", DesiredStatus: "stop" });
  await soon(() => state.statusOf("a1")).toBe("complete");
  expect(tags()).toEqual(["x"]);
  await rig.restart(() => (state.overrides = {}));
  await soon(() => [tags(), rig.store.values("services")]).toEqual([[], []]);
});

test("a drain's health waits for the checks, which the servers can read", async () => {
  const [{ server, state }, app] = await Promise.all([setUp(), target(503)]);
  state.put(
    placed(block("migrate", 'min_healthy_time = "0s"') + service("nomad", "a", check("http", `port = ${app.port}`))),
  );
  await soon(() => [state.statusOf("a1"), app.hits > 2]).toEqual(["running", true]);
  const { Results } = await server.connection.call("Allocations.Checks", { AllocID: "a1" });
  expect(Object.values(Results)).toMatchObject([{ Status: "failure", StatusCode: 503, Group: "j.g[0]" }]);
  expect(state.allocations.get("a1").DeploymentStatus).toBeFalsy();
  app.code = 200;
  await soon(() => state.allocations.get("a1").DeploymentStatus?.Healthy).toBe(true);
});

test("a client finds its servers through Consul, also when they move, and tells them of Consul", async () => {
  const consul = await fakeConsul();
  const rig = await startRig({
    open: openCluster,
    client: { expectsServers: "from Consul", retryIntervalMs: 200 },
    consul: { address: consul.address },
  });
  await soon(() => rig.warnings).toContain("Found no server through Consul");
  for (const server of [await standInServer(), await standInServer()]) {
    consul.servers = [{ Address: "127.0.0.1", ServicePort: Number(server.address.split(":")[1]) }];
    await soon(() => server.state.callsOf("Node.Register").at(-1)?.Node.Attributes).toMatchObject({
      "consul.version": "1.20.1",
      "nomad.service_discovery": "true",
    });
    server.stop();
  }
});
