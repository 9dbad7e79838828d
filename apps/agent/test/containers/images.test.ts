import { chmodSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { PullProgress } from "../../src/drivers/docker/images/pull.ts";
import { parseReference } from "../../src/drivers/docker/images/reference.ts";
import { eventually } from "../support/task-launches.ts";
import { fakeRig, IMAGE, stall } from "./fake-rig.ts";

const PULL = /POST \/images\/create/;
const never = () => new AbortController().signal;
const pulls = ({ engine }) => engine.requests.filter((route) => PULL.test(route)).length;

async function withImage(name = "app:1", image = {}, plugin = {}) {
  const rig = await fakeRig();
  rig.engine.publish(name, image);
  const driver = await rig.open(plugin);
  const prepare = (config, signal = never()) => driver.prepare(rig.script("true", { image: name, ...config }), signal);
  return Object.assign(rig, { driver, prepare });
}

test.for([
  ["redis", "redis", "latest", "docker.io"],
  ["team/app:1.2", "team/app", "1.2", "docker.io"],
  ["host:5000/app", "host:5000/app", "latest", "host:5000"],
  ["localhost/app:1@sha256:ab", "localhost/app", "sha256:ab", "localhost"],
  ["index.docker.io/library/redis:7", "index.docker.io/library/redis", "7", "docker.io"],
])("the name %s", ([name, repository, version, registry]) => {
  expect(parseReference(name)).toEqual({ repository, version, registry });
});

test("one pull serves all that wait, outlasts one's stop and another's deadline, and holds up no other start", async () => {
  const rig = await withImage();
  const { held, release } = stall(rig.engine, PULL);
  const stop = new AbortController();
  const stopped = rig.prepare({ run: 0 }, stop.signal);
  const patient = [1, 2].map((run) => rig.prepare({ run }));
  await eventually(() => [held.length, rig.notices.length]).toEqual([1, 3]);
  await expect(rig.prepare({ run: 3, image_pull_timeout: "10ms" })).rejects.toThrow(
    /within 10ms \(image_pull_timeout\)/,
  );
  stop.abort();
  await expect(stopped).rejects.toMatchObject({ name: "AbortError" });
  expect(await (await rig.driver.run(rig.script("exit 3", { run: 4 }))).exited).toEqual({ code: 3 });
  release();
  await Promise.all(patient);
  expect(pulls(rig)).toBe(1);
});

test("the last waiter's stop ends the pull", async () => {
  const rig = await withImage();
  const { held } = stall(rig.engine, PULL);
  const stop = new AbortController();
  const waiting = rig.prepare({}, stop.signal);
  await eventually(() => held.length).toBe(1);
  stop.abort();
  await expect(waiting).rejects.toMatchObject({ name: "AbortError" });
  await eventually(() => held[0].closed).toBe(true);
});

test("a pull reports its progress, and one that falls silent fails in a way that may pass", async () => {
  const rig = await withImage("app:1", {}, { pullActivityTimeoutMs: 6000 });
  const downloading = { id: "a", status: "Downloading", progressDetail: { current: 1024, total: 4096 } };
  rig.engine.before = ({ route }, reply) =>
    PULL.test(route) && new Promise(() => reply.write(`${JSON.stringify(downloading)}\r\n`));
  await expect(rig.prepare()).rejects.toMatchObject({
    name: "PassingError",
    message: expect.stringMatching(/sent nothing for 6s/),
  });
  expect(rig.notices).toEqual(["Downloading image app:1", "Downloading image app:1: 0 of 1 layers, 1 KiB of 4 KiB"]);
  const progress = new PullProgress();
  for (const message of [downloading, { id: "a", status: "Download complete" }, { id: "b", status: "Already exists" }])
    progress.note(message);
  expect(`${progress}`).toBe("1 of 2 layers, 4 KiB of 4 KiB");
});

test("a failure inside a reply of 200 fails the pull, and does not repeat the password", async () => {
  const rig = await withImage();
  rig.engine.before = ({ route }, reply) =>
    PULL.test(route) && new Promise(() => reply.end('{"error":"EOF from u:hunter2@host"}\n'));
  await expect(rig.prepare({ auth: { username: "u", password: "hunter2" } })).rejects.toMatchObject({
    name: "PassingError",
    message: "cannot pull app:1: EOF from u:<redacted>@host",
  });
});

test("an image that is here is pulled again only for latest or force_pull", async () => {
  const rig = await withImage();
  rig.engine.publish("app");
  const counts = [];
  for (const config of [{}, {}, { force_pull: true }, { image: "app" }, { image: "app" }])
    counts.push(await rig.prepare(config).then(() => pulls(rig)));
  expect(counts).toEqual([1, 1, 2, 3, 4]);
});

test("one task's wrong password fails no other task's pull", async () => {
  const rig = await withImage("app:1", { password: "right" });
  const results = await Promise.allSettled(
    ["wrong", "right"].map((password, run) => rig.prepare({ run, auth: { password } })),
  );
  expect(results.map(({ status }) => status)).toEqual(["rejected", "fulfilled"]);
});

test("credentials come from the plugin's file, its helpers or the plugin's helper, and no error quotes them", async () => {
  const rig = await withImage("r.test/app:1", { password: "p:w" });
  const write = (name, text) => {
    writeFileSync(join(rig.directory, name), text);
    chmodSync(join(rig.directory, name), 0o755);
    return join(rig.directory, name);
  };
  write(
    "docker-credential-good",
    `#!/bin/sh\n[ "$1 $(cat)" = "get r.test" ] && echo '{"Username":"u","Secret":"p:w"}'`,
  );
  write("docker-credential-empty", "#!/bin/sh\necho credentials not found in native keychain; exit 1");
  write("docker-credential-broken", "#!/bin/sh\necho 'p:w'; echo 'p:w' >&2");
  vi.stubEnv("PATH", `${rig.directory}:${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());
  const pull = async (file, authHelper, config = {}) => {
    const authFile =
      file && write("config.json", typeof file === "string" ? file : `\ufeff${JSON.stringify(file)}\r\n`);
    const run = rig.script("true", { image: "r.test/app:1", force_pull: true, ...config });
    return (await rig.open({ authFile, authHelper })).prepare(run, never()).then(
      () => "pulled",
      ({ message }) => message,
    );
  };
  expect(await pull({ auths: { "https://r.test/v2/": { auth: btoa("u:p:w") } } })).toBe("pulled");
  expect(await pull({ auths: { "r.test": {} }, credHelpers: { "r.test": "good" } })).toBe("pulled");
  expect(await pull({ credsStore: "empty" }, "good")).toBe("pulled");
  expect(await pull({ auths: { "other.test": { auth: btoa("u:p:w") } } })).toMatch(/unauthorized/);
  expect(await pull(undefined, "absent")).toMatch(/docker-credential-absent is not on the agent's PATH/);
  expect(await pull(undefined, "broken")).toMatch(/^(?!.*p:w).*did not answer with JSON/);
  expect(await pull("p:w")).toMatch(/^(?!.*p:w).*it is not JSON/);
  rig.engine.publish("r.test/app:1");
  expect(await pull(undefined, "broken", { auth_soft_fail: true })).toBe("pulled");
});

test("the next agent collects what this one pulled, but not an image in use, nor one that the host had", async () => {
  const rig = await withImage();
  for (const name of [IMAGE, "used:1"]) rig.engine.publish(name);
  await rig.prepare();
  await rig.prepare({ image: IMAGE, force_pull: true });
  const live = rig.script("exec sleep 60", { image: "used:1", run: 1 });
  await rig.driver.run(live);
  await rig.driver.close();
  expect(rig.entry.loadsAtStart(rig.contextOf({}))).toBe(true);
  const next = await rig.open({ gc: { imageDelayMs: 1 } });
  const process = await next.recover(live, []);
  await next.retain(new Set([live.id]));
  await eventually(() => [...rig.engine.images.keys()]).toEqual([IMAGE, "used:1"]);
  await process.killTree();
  await process.acknowledge();
  await eventually(() => [[...rig.engine.images.keys()], readdirSync(join(rig.directory, "docker"))]).toEqual([
    [IMAGE],
    [],
  ]);
  expect(rig.entry.loadsAtStart(rig.contextOf({}))).toBe(false);
});
