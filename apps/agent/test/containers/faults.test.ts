import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePorts } from "@cgwarden/vm/host";
import { expect, onTestFinished, test, vi } from "vitest";
import { Engine } from "../../src/drivers/docker/engine/engine.ts";
import { listContainers } from "../../src/drivers/docker/runs/inspect.ts";
import { issue } from "../support/certificates.ts";
import { eventually, taskFolder } from "../support/task-launches.ts";
import { NODE } from "./driver-rig.ts";
import { fakeEngine, fakeRig, IMAGE, stall } from "./fake-rig.ts";

const INSPECT = /GET \/containers\/\w+\/json/;
const starts = ({ engine }) => engine.requests.filter((route) => /containers\/\w+\/start/.test(route)).length;

test.for([
  ["its create", /containers\/create/],
  ["its start", /\/start/],
  ["the look after its start", INSPECT],
])("an agent that dies in %s leaves one container, which has run once", async ([, pattern]) => {
  const rig = await fakeRig();
  const run = rig.script("echo once; exit 4");
  const { held } = stall(rig.engine, pattern);
  const first = await rig.open();
  const cut = first.run(run).catch(() => {});
  await eventually(() => held.length).toBe(1);
  await Promise.all([first.close(), cut]);
  rig.engine.before = () => {};
  const next = await rig.open();
  const process = (await next.recover(run, [])) ?? (await next.run(run));
  expect([await process.exited, rig.output(), await rig.containers()]).toEqual([
    { code: 4 },
    "once\n",
    [rig.containerName],
  ]);
});

test("a start that the engine's death cuts short says so, and its container goes once the engine is back", async () => {
  const rig = await fakeRig();
  const { held } = stall(rig.engine, INSPECT);
  const run = rig.script("exec sleep 60");
  const driver = await rig.open();
  const starting = driver.run(run);
  await eventually(() => held.length).toBe(1);
  await rig.engine.stop();
  await expect(starting).rejects.toMatchObject({
    name: "PassingError",
    message: expect.stringMatching(/failed to answer \(ECONNRESET\); it has stopped/),
  });
  await driver.close();
  rig.engine.before = () => {};
  await rig.engine.start();
  expect(await (await rig.open()).recover(run, [])).toBeUndefined();
  await eventually(() => rig.containers()).toEqual([]);
});

test("a container that ends while Podman inspects or lists it has its own exit", async () => {
  const rig = await fakeRig();
  const refused = new Set();
  rig.engine.before = ({ route }) => {
    if (!/GET \/containers\/(\w+\/)?json/.test(route) || refused.has(route)) return;
    refused.add(route);
    throw new Error("read /proc/1406/cgroup: no such process");
  };
  const driver = await rig.open();
  const process = await driver.run(rig.script("exit 4"));
  expect(await process.exited).toEqual({ code: 4 });
  expect(await listContainers(new Engine("podman", { endpoint: rig.engine.endpoint }), {})).toHaveLength(1);
  expect(refused.size).toBe(2);
});

test("a run is taken up while its engine is away, and its exit arrives when that is back", async () => {
  const rig = await fakeRig();
  const run = rig.script("echo a; exit 6");
  const first = await rig.open();
  await first.run(run);
  await first.close();
  await rig.engine.stop();
  const process = await (await rig.open()).recover(run, []);
  await rig.engine.start();
  expect([await process.exited, rig.output(), starts(rig)]).toEqual([{ code: 6 }, "a\n", 1]);
});

test("a container that someone removes has an unknown exit, and an event says why", async () => {
  const rig = await fakeRig();
  const run = rig.script("exec sleep 60");
  const first = await rig.open();
  await first.run(run);
  await first.close();
  await rig.call("DELETE", `/containers/${rig.containerName}`);
  expect(await (await (await rig.open()).recover(run, [])).exited).toEqual({});
  expect(rig.notices).toEqual([expect.stringMatching(/someone has removed the container/)]);
});

test("lines that the engine has rotated away meanwhile are reported", async () => {
  const rig = await fakeRig();
  const run = rig.script("trap 'sleep 0.05; echo b; exit' TERM; echo a; while :; do sleep 0.05; done");
  const first = await rig.open();
  await first.run(run);
  await eventually(() => rig.output()).toBe("a\n");
  await first.close();
  const [container] = rig.engine.containers.values();
  container.child.kill();
  await container.ended;
  container.log.entries.shift();
  await (await (await rig.open()).recover(run, [])).exited;
  expect([rig.output(), rig.notices]).toEqual(["a\nb\n", [expect.stringMatching(/rotated its log.*may be lost/)]]);
});

test("a log that cannot be read is an event, and the run goes on", async () => {
  const rig = await fakeRig();
  rig.engine.before = ({ route }) => {
    if (route.endsWith("/logs"))
      throw Object.assign(new Error("configured logging driver does not support reading"), { status: 501 });
  };
  expect(await (await (await rig.open()).run(rig.script("exit 2"))).exited).toEqual({ code: 2 });
  expect(rig.notices).toEqual(["cannot read the container's log: configured logging driver does not support reading"]);
});

test("gc.container = false keeps a container until the task's next run, and disable_log_collection copies nothing", async () => {
  const rig = await fakeRig();
  const driver = await rig.open({ disableLogCollection: true, gc: { containers: false } });
  for (const run of [0, 1]) {
    const process = await driver.run(rig.script("echo a", { run }));
    await process.exited;
    await process.acknowledge();
    expect([await rig.containers(), rig.output()]).toEqual([[rig.containerName], ""]);
  }
});

test("the sweep removes this node's containers that belong to no run, and nobody else's", async () => {
  const rig = await fakeRig();
  const owners = {
    dangling: { "cgwarden.node_id": NODE.ID },
    other: { "cgwarden.node_id": "2" },
    nomads: { "com.hashicorp.nomad.alloc_id": "1" },
  };
  for (const [name, Labels] of Object.entries(owners))
    await rig.call("POST", "/containers/create", { query: { name }, body: { Image: IMAGE, Labels } });
  const names = () => [...rig.engine.containers.values()].map(({ Name }) => Name.slice(1));
  const gc = { danglingPeriodMs: 10, danglingGraceMs: 0 };
  const dry = await rig.open({ gc: { ...gc, danglingDryRun: true } });
  await eventually(() => rig.warnings[0]).toMatch(/belongs to no task; dry_run leaves it/);
  await dry.close();
  expect(names()).toHaveLength(3);
  await (await rig.open({ gc })).run(rig.script("exec sleep 60"));
  await eventually(names).toEqual(["other", "nomads", rig.containerName]);
});

test("with volumes off, no link leads a mount or an archive out of the allocation", async () => {
  const rig = await fakeRig();
  const driver = await rig.open();
  const local = join(rig.taskDirectory, "local");
  mkdirSync(join(local, "real"));
  for (const [name, target] of Object.entries({ out: "/etc", dangling: "/nonexistent/new", within: "real" }))
    symlinkSync(target, join(local, name));
  const mounting = (source, run) =>
    driver.run(rig.script("true", { run, mount: { type: "bind", source, target: "/x" } }));
  for (const source of [
    "local/out",
    "local/out/new/deeper",
    "local/dangling",
    "local/dangling/new",
    "../../other",
    "/etc",
  ])
    await expect(mounting(source), source).rejects.toThrow(/outside the allocation's folder/);
  for (const [run, source] of ["local/within", "local/new/deeper", "../alloc", local].entries())
    await mounting(source, run);
  await expect(driver.run(rig.script("true", { image: "new:1", load: "out/passwd" }))).rejects.toThrow(
    /no file in the task's local folder/,
  );
});

test.for([
  ["1.30", "/v1.30/"],
  ["1.99", "/v1.47/"],
])("an engine of API %s is spoken to at %s", async ([apiVersion, prefix]) => {
  const rig = await fakeRig({ engine: Object.assign(fakeEngine(), { apiVersion }) });
  const urls = [];
  rig.engine.before = ({ url }) => url !== "/_ping" && urls.push(url.slice(0, prefix.length));
  await (await (await rig.open()).run(rig.script("true"))).exited;
  expect(new Set(urls)).toEqual(new Set([prefix]));
});

test("an engine behind TLS is reached by the plugin's settings, or by DOCKER_HOST and DOCKER_CERT_PATH", async () => {
  const authority = issue("ca");
  const [server, client] = ["engine", "client"].map((name) => issue(name, authority));
  const { directory } = taskFolder();
  const tls = {};
  for (const [name, pem] of Object.entries({ ca: authority.cert, cert: client.cert, key: client.key })) {
    tls[name] = join(directory, `${name}.pem`);
    writeFileSync(tls[name], pem);
  }
  const engine = fakeEngine((await freePorts(1))[0], {
    cert: server.cert,
    key: server.key,
    ca: authority.cert,
    requestCert: true,
  });
  const rig = await fakeRig({ engine, plugin: { tls } });
  const process = await (await rig.open()).run(rig.script("exec sleep 60"));
  const session = await process.exec({ argv: ["sh", "-c", "exit 3"], tty: false });
  expect(await session.exited).toEqual({ code: 3 });

  const probe = (plugin) => rig.entry.probe(rig.contextOf(plugin));
  expect(await probe({ tls: { ca: tls.ca } })).toMatchObject({
    healthy: false,
    description: expect.stringMatching(/failed to answer/),
  });
  vi.stubEnv("DOCKER_HOST", engine.endpoint).stubEnv("DOCKER_CERT_PATH", directory);
  onTestFinished(() => vi.unstubAllEnvs());
  expect(await probe({ endpoint: undefined, tls: {} })).toMatchObject({ healthy: true });
});
