import { join } from "node:path";
import { run, start, tempDir } from "@cgwarden/vm/host";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { consulAddress, defaultConsulConfig } from "../../src/config/consul-settings.ts";
import { issue } from "../support/certificates.ts";
import { fakeConsul } from "./fake-consul.ts";
import { block, check, jobText, service } from "./job-text.ts";
import { soon, startRig } from "./support.ts";

vi.setConfig({ testTimeout: 90_000 });

async function setUp(settings = {}, tls = undefined) {
  const consul = await fakeConsul(tls);
  const rig = await startRig({ consul: { address: consul.address, ...settings } });
  await soon(() => rig.node.node.Attributes["consul.version"]).toBe("1.20.1");
  return { consul, rig };
}

const checked = (...lines) => service("consul", "a", 'port = "http"', check("http", ...lines));

test("no test can reach a Consul at the default address", () => {
  expect(consulAddress(defaultConsulConfig)).toBe("unix:///nonexistent/consul.sock");
});

test("with no Consul a job waits, says why and names the ways out, and starts once there is one", async () => {
  const consul = Object.assign(await fakeConsul(), { fault: 403 });
  const [none, refused] = await Promise.all([startRig(), startRig({ consul: { address: consul.address } })]);
  for (const rig of [none, refused]) await rig.submit({ group: service("consul", "a") });
  await soon(none.waitsFor).toMatch(
    /need Consul.*nonexistent.*does not answer.*Start a Consul agent.*use_local_catalog = true/,
  );
  await soon(refused.waitsFor).toMatch(/answered 403: Permission denied. Check consul.token/);
  consul.fault = undefined;
  await soon(consul.names).toEqual(["a"]);
});

test("Consul is reached with the token, over mutual TLS, in the job's namespace", async () => {
  const ca = issue("ca");
  const own = issue("node", ca);
  const folder = tempDir({ ca: ca.cert, cert: own.cert, key: own.key });
  const files = { caFile: join(folder, "ca"), certFile: join(folder, "cert"), keyFile: join(folder, "key") };
  const { consul, rig } = await setUp(
    { ssl: true, token: "secret", ...files },
    { ...issue("consul", ca), ca: ca.cert, requestCert: true },
  );
  await rig.submit({ group: block("consul", 'namespace = "team"') + service("consul", "a") });
  await soon(consul.names).toEqual(["a"]);
  expect(consul.requests.find(({ path }) => path.endsWith("/register"))).toMatchObject({
    token: "secret",
    url: expect.stringContaining("ns=team"),
  });
});

test("Consul's checks decide a deployment, are shown, and restart the task", async () => {
  const { consul, rig } = await setUp();
  await rig.submit({
    group: block("restart", 'delay = "100ms"'),
    task: checked(block("check_restart", 'limit = 2;grace = "0s"')),
  });
  await soon(rig.checks).toMatchObject([{ Status: "pending", Output: "Consul has not run it yet" }]);
  expect(rig.deployment()).toBe("running");
  consul.setChecks("passing", "200 OK");
  await soon(rig.deployment).toBe("successful");
  consul.setChecks("critical", "connection refused");
  await soon(() => rig.host.runs).toHaveLength(2);
  expect(rig.said("Restart Signaled")).toEqual([expect.stringMatching(/unhealthy: connection refused/)]);
  await soon(() => [...consul.checks.values()]).toMatchObject([{ Output: "" }]);
});

test("what Consul loses or changes is put back, but for tags that others may set, and a stranger's entry stays", async () => {
  const { consul, rig } = await setUp();
  const stranger = { ID: "_nomad-task-of-another-client", Service: "theirs" };
  await rig.submit({
    group: checked() + service("consul", "b", 'tags = ["x"]') + service("consul", "c", "enable_tag_override = true"),
  });
  await soon(consul.names).toEqual(["a", "b", "c"]);
  const tags = () => Object.fromEntries([...consul.services.values()].map(({ Service, Tags }) => [Service, Tags]));
  for (const each of consul.services.values()) if (each.Service !== "a") each.Tags = ["changed"];
  consul.checks.clear();
  consul.services.set(stranger.ID, stranger);
  await soon(() => [tags(), consul.checks.size]).toEqual([{ a: [], b: ["x"], c: ["changed"] }, 1]);

  await rig.restart(() => consul.requests.splice(0));
  consul.setChecks("passing", "ok");
  await soon(rig.deployment).toBe("successful");
  expect(consul.requests.filter(({ path }) => path.includes("register"))).toEqual([]);
  await rig.stop();
  await soon(consul.names).toEqual(["theirs"]);
  await soon(() => rig.store.values("consul")).toEqual([]);
});

test("a Consul that hangs holds up no stop and no restore, and the next agent removes what was left", async () => {
  const { consul, rig } = await setUp({ timeoutMs: 3_600_000 });
  await rig.submit({ group: service("consul", "a"), task: service("consul", "b") });
  await rig.submit({ name: "stays", group: service("consul", "c") });
  await soon(consul.names).toEqual(["a", "b", "c"]);
  consul.fault = "hang";
  await rig.stop();
  await soon(rig.status).toBe("complete");
  await rig.restart();
  expect([rig.status("stays"), rig.node.node.Attributes["consul.version"]]).toEqual(["running", "1.20.1"]);
  await rig.restart(() => (consul.fault = undefined));
  await soon(consul.names).toEqual(["c"]);
});

test.each([
  [403, /answered 403: Permission denied/],
  [500, /answered 500: No cluster leader/],
  ["hang", /no whole reply in 2s/],
])("a Consul that answers %s gives one event, holds up no other job, and is tried again", async (fault, cause) => {
  const { consul, rig } = await setUp({ timeoutMs: 2000 });
  consul.fault = fault;
  await rig.submit({ group: service("consul", "a") });
  await rig.submit({ name: "other", group: service("nomad", "b") });
  await soon(() => [rig.status(), rig.deployment("other")]).toEqual(["running", "successful"]);
  await soon(() => consul.requests.filter(({ path }) => path.endsWith("/register")).length).toBeGreaterThan(2);
  expect([rig.deployment(), rig.said("Registration Failure")]).toEqual(["running", [expect.stringMatching(cause)]]);
  consul.fault = undefined;
  await soon(rig.deployment).toBe("successful");
});

test("a change of provider moves the services, and a check on a port that does not exist fails the start", async () => {
  const { consul, rig } = await setUp();
  await rig.submit({ group: service("consul", "a") });
  await soon(consul.names).toEqual(["a"]);
  await rig.submit({ group: service("nomad", "a") });
  await soon(() => [consul.names(), rig.names()]).toEqual([[], ["a"]]);
  await rig.submit({ name: "bad", group: checked('port = "htp"') });
  await soon(() => rig.said("Setup Failure")).toEqual([
    expect.stringMatching(/check .* has no address: the port "htp"/),
  ]);
});

test("run registers in the Consul that its environment names, and the next run clears what a killed one left", async () => {
  const consul = await fakeConsul();
  const argv = [inject("cli"), "run", "--no-cgroups", "-"];
  const options = {
    env: { CONSUL_HTTP_ADDR: consul.address, TMPDIR: tempDir() },
    input: jobText({ task: service("consul", "a") }),
  };
  for (const [signal, left] of [
    ["SIGINT", []],
    ["SIGKILL", ["a"]],
  ]) {
    const running = start(argv, options);
    onTestFinished(() => running.stop());
    await soon(consul.names).toEqual(["a"]);
    await running.stop(signal);
    expect(consul.names()).toEqual(left);
  }
  const input = jobText({ argv: ["true"] })
    .replace(/update \{[^}]*\}/, "")
    .replace("{", '{\ntype = "batch"');
  expect((await run(argv, { ...options, input })).output).toMatch(/1 services in Consul; cleared/);
  expect(consul.names()).toEqual([]);
});
