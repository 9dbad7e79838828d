import { readFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "@cgwarden/vm/host";
import { expect, inject, test } from "vitest";
import { findEndpoint } from "../../src/hooks/services/address.ts";
import { startTestAgent } from "../api/harness.ts";
import { block, check, jobText, service } from "./job-text.ts";
import { jobOf, soon, startRig, target } from "./support.ts";

test("services of a group and a task are listed with their variables filled in, until the job stops", async () => {
  const rig = await startRig();
  await rig.submit({
    group:
      block("meta", 'tier = "gold"') +
      service(
        "nomad",
        "$${JOB}-api",
        'port = "http";tags = ["${NOMAD_META_tier}", "p${NOMAD_PORT_http}", "${node.datacenter}"]',
      ),
    task: block("env", 'WHO = "me"') + block("service", 'provider = "nomad";address = "${WHO}.example";port = "http"'),
  });
  await soon(rig.names).toEqual(["web-api", "web-g-t"]);
  const [{ ID, AllocatedResources }] = rig.allocations();
  const Port = AllocatedResources.Shared.Ports[0].Value;
  expect(rig.listed()).toMatchObject([
    {
      ID: `_nomad-task-${ID}-group-g-web-api-http`,
      AllocID: ID,
      Address: "127.0.0.1",
      Port,
      Tags: ["gold", `p${Port}`, "dc1"],
    },
    { ID: `_nomad-task-${ID}-t-web-g-t-http`, JobID: "web", Address: "me.example", Port },
  ]);
  await rig.stop();
  await soon(rig.names).toEqual([]);
});

test.each(["group", "task"])("a %s's services are added, changed and removed under the running task", async (where) => {
  const rig = await startRig();
  const tags = () => rig.listed().flatMap(({ Tags }) => Tags);
  await rig.submit({});
  await soon(rig.deployment).toBe("successful");
  for (const tag of ["one", "two"]) {
    await rig.submit({ [where]: service("nomad", "a", `tags = ["${tag}"]`) });
    await soon(tags).toEqual([tag]);
    await soon(rig.deployment).toBe("successful");
  }
  await rig.submit({});
  await soon(tags).toEqual([]);
  await soon(rig.deployment).toBe("successful");
  await rig.submit({ [where]: service("nomad", "a") });
  await soon(rig.names).toEqual(["a"]);
  await rig.stop();
  await soon(rig.names).toEqual([]);
  expect(rig.host.runs).toHaveLength(1);
});

test.each(["group", "task"])(
  "services leave before a %s's shutdown_delay, and do not return with a new agent",
  async (where) => {
    const rig = await startRig();
    const parts = { group: where === "group" ? service("nomad", "a") : "", task: service("nomad", "b") };
    await rig.submit({ ...parts, [where]: `${parts[where]}shutdown_delay = "1h"` });
    await soon(rig.names).toContain("b");
    await rig.stop();
    await soon(() => rig.said("Waiting for shutdown delay")).toHaveLength(1);
    expect([rig.names(), rig.host.runs[0].process.alive]).toEqual([[], true]);
    await rig.restart();
    expect(rig.names()).toEqual([]);
  },
);

test("a task's service is away between its runs, and a new agent lists what runs before it serves anyone", async () => {
  const rig = await startRig();
  const restart = block("restart", 'delay = "1h";interval = "24h"');
  await rig.submit({ group: restart + service("nomad", "a"), task: service("nomad", "b") });
  await soon(rig.names).toEqual(["a", "b"]);
  const index = rig.node.catalog.index();
  await soon(() => Date.now()).toBeGreaterThan(index);
  await rig.restart();
  expect(rig.names()).toEqual(["a", "b"]);
  expect(rig.node.catalog.index()).toBeGreaterThan(index);
  rig.host.runs[0].process.exit(1);
  await soon(rig.names).toEqual(["a"]);
});

test("a service on a port that does not exist fails its start, and in place it fails only the deployment", async () => {
  const rig = await startRig();
  await rig.submit({ name: "bad", group: service("nomad", "a", 'port = "htp"') });
  await soon(() => rig.status("bad")).toBe("failed");
  expect(rig.said("Setup Failure")[0]).toMatch(/"a" has no address: the port "htp" .*\("http"\)/);
  await rig.submit({ group: service("nomad", "b", 'port = "http"') });
  await soon(rig.deployment).toBe("successful");
  await rig.submit({ group: service("nomad", "b", 'port = "htp"'), update: 'healthy_deadline = "500ms"' });
  await soon(rig.deployment).toBe("failed");
  expect([rig.names(), rig.status(), rig.said("Registration Failure").length]).toEqual([["b"], "running", 1]);
});

const ports = [
  { Label: "http", Value: 20001, To: 80, HostIP: "10.0.0.1" },
  { Label: "same", Value: 20002, To: -1, HostIP: "10.0.0.1" },
];
const networks = {
  ports,
  hostAddress: "10.0.0.1",
  shared: { address: "172.26.64.2", addressV6: "fd00::2" },
  driver: { address: "172.17.0.2", portMap: { old: 90 } },
};

test.each([
  ["auto", "http", "10.0.0.1", 20001],
  ["host", "", "10.0.0.1", 0],
  ["host", "81", "", 81],
  ["alloc", "http", "172.26.64.2", 80],
  ["alloc", "same", "172.26.64.2", 20002],
  ["alloc_ipv6", "81", "fd00::2", 81],
  ["driver", "http", "172.17.0.2", 80],
  ["driver", "old", "172.17.0.2", 90],
])("address_mode %s with the port %j is %j and %d", (mode, label, host, port) => {
  expect(findEndpoint(mode, label, "", networks)).toEqual({ host, port });
});

test("auto follows a driver that asks for it, and a mode with no such network says so", () => {
  const advertising = { ...networks, driver: { ...networks.driver, autoAdvertise: true } };
  expect(findEndpoint("auto", "http", "", advertising)).toEqual({ host: "172.17.0.2", port: 80 });
  for (const mode of ["alloc", "driver"])
    expect(() => findEndpoint(mode, "http", "", { ports })).toThrow(`"${mode}" needs`);
});

test("the routes list, filter, choose, block and delete, and the proxies' token opens only the first two", async () => {
  const agent = await startTestAgent();
  const waiting = agent.json(`GET service/a?index=${(await agent.call("GET services")).headers["x-nomad-index"]}`);
  await agent.json("PUT jobs", {
    Job: jobOf({ group: `count = 2\n${service("nomad", "a", 'port = "http";tags = ["n${NOMAD_ALLOC_INDEX}", "x"]')}` }),
  });
  expect(await waiting).not.toEqual([]);
  await soon(() => agent.json("GET job/web/services")).toHaveLength(2);
  const [listing] = await agent.json("GET services?namespace=*");
  expect([listing.Namespace, listing.Services[0].Tags.sort()]).toEqual(["default", ["n0", "n1", "x"]]);
  expect(await agent.json("GET services?namespace=other")).toEqual([]);
  const filtered = (filter) => agent.json(`GET service/a?${new URLSearchParams({ filter })}`);
  const [first, ...others] = await filtered('Tags contains "n0" and JobID == "web"');
  expect([first.Tags, others, await filtered('"x" not in Tags')]).toEqual([["n0", "x"], [], []]);
  await expect(filtered("Port > 1")).rejects.toThrow(/400 .* cannot compare by size/);
  expect(await agent.json("GET service/a?choose=1|key")).toHaveLength(1);
  expect(await agent.json(`GET allocation/${first.AllocID}/services`)).toEqual([first]);

  const headers = { "X-Nomad-Token": readFileSync(join(agent.context.stateDir, "services.token"), "utf8").trim() };
  const routes = ["GET services", "GET service/a", "GET jobs", "GET metrics", `DELETE service/a/${first.ID}`];
  const statuses = await Promise.all(routes.map(async (route) => (await agent.call(route, undefined, headers)).status));
  expect(statuses).toEqual([200, 200, 403, 403, 403]);
  for (const status of [200, 404]) expect((await agent.call(routes.at(-1))).status).toBe(status);
  expect(await agent.json("GET service/a")).toHaveLength(1);
});

test("our commands show services, and a check's last failure", async () => {
  const [agent, app] = await Promise.all([startTestAgent(), target(503)]);
  const cgwarden = async (...words) =>
    (await run([inject("cli"), ...words], { env: { NOMAD_ADDR: agent.url, NOMAD_TOKEN: agent.token } })).output;
  await agent.json("PUT jobs", {
    Job: jobOf({ group: service("nomad", "a", 'port = "http";tags = ["x"]', check("http", `port = ${app.port}`)) }),
  });
  await soon(() => cgwarden("alloc", "checks", "--job", "web")).toMatch(/failure .*answered 503: the database is down/);
  app.code = 200;
  await soon(() => cgwarden("alloc", "status", "--job", "web")).toMatch(
    /success +last failed at .*the database is down/,
  );
  expect(await cgwarden("service", "list")).toMatch(/^a +default +x$/m);
  const [id] = /_nomad-task-\S+/.exec(await cgwarden("service", "info", "-verbose", "a"));
  expect(await cgwarden("service", "delete", "a", id)).toMatch(/^Deleted/);
  expect(await cgwarden("service", "info", "a")).toMatch(/No instance/);
});

test("run goes on with no Consul, and says so", async () => {
  const input = jobText({ argv: ["true"], group: service("consul", "a") })
    .replace(/update \{[^}]*\}/, "")
    .replace("{", '{\ntype = "batch"');
  const { code, output } = await run([inject("cli"), "run", "--no-cgroups", "-"], { input });
  expect([code, output]).toEqual([0, expect.stringMatching(/does not answer.*registered nowhere/)]);
});
