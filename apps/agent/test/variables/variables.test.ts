import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { systemClock } from "@cgwarden/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { main } from "../../src/cli/main.ts";
import { defaultAgentConfig } from "../../src/config/agent-config.ts";
import { openLocal } from "../../src/control/local/control-plane.ts";
import { openStore } from "../../src/store/open-store.ts";
import { startTestAgent } from "../api/harness.ts";

vi.setConfig({ testTimeout: 60_000 });

const ref = (Path, Namespace = "default") => ({ Namespace, Path });
const now = { afterIndex: 0, signal: new AbortController().signal };
const workload = {
  allocation: { Namespace: "default", JobID: "web/run-1", TaskGroup: "g", Job: { ParentID: "web" } },
  task: { Name: "t" },
};

/** A local control plane on a real store, which `restart` opens again. */
async function onDisk(variableGrants) {
  const stateDir = mkdtempSync(join(tmpdir(), "variables-"));
  const config = { ...defaultAgentConfig, client: { ...defaultAgentConfig.client, stateDir, variableGrants } };
  const rig = {
    keyFile: join(stateDir, "root.key"),
    stored: () => readFileSync(join(stateDir, "cgwarden.mdb")),
    async restart() {
      await rig.store?.close();
      rig.store = await openStore(stateDir, { warn: expect.unreachable, onLull() {} });
      const context = { config, store: rig.store, clock: { ...systemClock, wallTime: (ms) => ms } };
      const { workloads } = await openLocal(context);
      const { TaskData } = await import("../../src/control/local/task-data.ts");
      const data = new TaskData(context, undefined, false);
      Object.assign(rig, { workloads, data, variables: data.variables });
    },
    items: async (path) => (await rig.variables.read(ref(path), now)).value?.Items,
  };
  await rig.restart();
  onTestFinished(() => rig.store.close().then(() => rmSync(stateDir, { recursive: true })));
  return rig;
}

test("items are encrypted with a key that is made for the first, and outlive a restart", async () => {
  const rig = await onDisk();
  expect([await rig.items("a"), existsSync(rig.keyFile)]).toEqual([undefined, false]);
  await rig.variables.put(ref("a"), { password: "swordfish" });
  const { index } = await rig.variables.delete(ref((await rig.variables.put(ref("b"), { x: "1" })).variable.Path));
  expect(statSync(rig.keyFile).mode & 0o777).toBe(0o600);
  for (const secret of ["password", "swordfish", readFileSync(rig.keyFile, "utf8").trim()])
    expect(rig.stored().includes(secret)).toBe(false);
  await rig.restart();
  expect(await rig.items("a")).toEqual({ password: "swordfish" });
  expect((await rig.variables.put(ref("c"), { x: "1" })).index).toBe(index + 1);
});

test.each([
  ["is missing", (path) => rmSync(path)],
  ["is not the one", (path) => writeFileSync(path, "ab".repeat(32))],
  ["is damaged", (path) => writeFileSync(path, "")],
])("a key file that %s is named, changes nothing, and serves again once it is back", async (cause, spoil) => {
  const rig = await onDisk();
  await rig.variables.put(ref("a"), { x: "1" });
  const key = readFileSync(rig.keyFile, "utf8");
  spoil(rig.keyFile);
  const state = () => [rig.stored().toString("base64"), existsSync(rig.keyFile) && readFileSync(rig.keyFile, "utf8")];
  const refusal = `${rig.keyFile} ${cause}`;
  await expect(rig.variables.put(ref("b"), { x: "2" })).rejects.toThrow(refusal);
  await rig.restart();
  const before = state();
  await expect(rig.items("a")).rejects.toThrow(refusal);
  await expect(rig.variables.put(ref("a"), { x: "2" })).rejects.toThrow(refusal);
  await expect(rig.data.signer.publicKey()).rejects.toThrow(refusal);
  await expect(rig.data.resetKey()).rejects.toThrow("Purge them first");
  expect((await rig.variables.list("*", "", now)).value).toMatchObject([{ Path: "a" }]);
  expect(state()).toEqual(before);
  writeFileSync(rig.keyFile, `\uFEFF${key.trim()}\r\n`);
  expect(await rig.items("a")).toEqual({ x: "1" });
});

test("a key that is lost for good is given up only on request", async () => {
  const rig = await onDisk();
  const { kid } = await rig.data.signer.publicKey();
  await expect(rig.data.resetKey()).rejects.toThrow("nothing to reset");
  rmSync(rig.keyFile);
  await expect(rig.variables.put(ref("a"), { x: "1" })).rejects.toThrow("reset-key");
  await rig.data.resetKey();
  await rig.variables.put(ref("a"), { x: "1" });
  expect((await rig.data.signer.publicKey()).kid).not.toBe(kid);
});

test("a backup stays encrypted, and is restored only with its key", async () => {
  const [from, to] = [await onDisk(), await onDisk()];
  await from.variables.put(ref("a"), { x: "swordfish" });
  const saved = JSON.parse(JSON.stringify(from.variables.backup()));
  expect(JSON.stringify(saved)).not.toContain("swordfish");
  await expect(to.variables.prepareRestore(saved)).rejects.toThrow(to.keyFile);
  writeFileSync(to.keyFile, readFileSync(from.keyFile));
  await to.variables.put(ref("b"), { x: "1" });
  await (await to.variables.prepareRestore(saved))();
  expect([await to.items("a"), await to.items("b")]).toEqual([{ x: "swordfish" }, undefined]);
});

test("a task reads and lists only its job's paths, in its namespace", async () => {
  const rig = await onDisk();
  const own = ["nomad/jobs", "nomad/jobs/web", "nomad/jobs/web/g", "nomad/jobs/web/g/t"];
  const others = ["nomad/jobs/web/g/u", "nomad/jobs/web2", "shared"];
  for (const path of [...own, ...others]) await rig.variables.put(ref(path), { path });
  await rig.variables.put(ref("nomad/jobs/web", "other"), { x: "1" });
  const query = { ...now, workload };
  for (const path of own) expect((await rig.workloads.variable(path, query)).value.Items).toEqual({ path });
  for (const path of others) await expect(rig.workloads.variable(path, query)).rejects.toMatchObject({ status: 403 });
  await expect(rig.workloads.variable(own[1], { ...query, namespace: "other" })).rejects.toThrow("Permission denied");
  expect((await rig.workloads.variables("", { ...query, namespace: "*" })).value.map(({ Path }) => Path)).toEqual(own);
});

test("a grant opens more paths to its job and that job's children, to read only and in their namespace", async () => {
  const rig = await onDisk({ web: ["nomad/jobs/web/*", "db"], "*": ["shared/*"], other: ["*"] });
  const [granted, denied] = [
    ["db", "nomad/jobs/web/env", "shared/a/b"],
    ["db/x", "db2", "nomad/jobs/web2", "shared"],
  ];
  for (const path of [...granted, ...denied]) await rig.variables.put(ref(path), { path });
  const query = { ...now, workload };
  for (const path of granted) expect((await rig.workloads.variable(path, query)).value.Items).toEqual({ path });
  for (const path of denied) await expect(rig.workloads.variable(path, query)).rejects.toThrow("variable_grants");
  expect((await rig.workloads.variables("", query)).value.map(({ Path }) => Path)).toEqual(granted);
  await expect(rig.workloads.variable("db", { ...query, namespace: "other" })).rejects.toThrow("Permission denied");
  await expect(rig.data.viewOf(workload).variables.put(ref("db"), { x: "1" })).rejects.toThrow("Permission denied");
  const allocation = { ...workload.allocation, JobID: "constructor", TaskGroup: "*", Job: {} };
  const stranger = { ...now, workload: { allocation, task: { Name: "*" } } };
  await rig.variables.put(ref("nomad/jobs/constructor/x"), { x: "1" });
  expect((await rig.workloads.variables("", stranger)).value.map(({ Path }) => Path)).toEqual(["shared/a/b"]);
});

test("a change wakes only those who watch its path, its prefix or its service", async () => {
  const { variables, workloads } = await onDisk();
  const woken = [];
  const watch = async (name, read) => {
    const { index } = await read({ ...now, workload });
    void read({ ...now, workload, afterIndex: index }).then(() => woken.push(name));
  };
  for (const path of ["a/b", "a/c"]) await watch(path, (query) => variables.read(ref(path), query));
  for (const prefix of ["a/", "b"]) await watch(prefix, (query) => variables.list("default", prefix, query));
  for (const name of ["db", "web"]) await watch(name, (query) => workloads.services(name, query));
  await watch("names", (query) => workloads.serviceNames(query));
  await variables.put(ref("a/b"), { x: "1" });
  await workloads.setServices("owner", [{ ID: "1", ServiceName: "db", Namespace: "default", Tags: [] }]);
  await expect.poll(() => woken.toSorted()).toEqual(["a/", "a/b", "db", "names"]);
});

test("of writers with the same check index one wins, and a blocked read sees it", async () => {
  const { call, json } = await startTestAgent();
  const { ModifyIndex } = await json("PUT var/a/b?cas=0", { Items: { constructor: "1" } });
  expect((await json(`GET var/a/b?index=${ModifyIndex}&wait=10ms`)).Items).toEqual({ constructor: "1" });
  const filtered = (path) => json(`GET vars?filter=${encodeURIComponent(`Path == "${path}"`)}`);
  expect([await filtered("a/b"), await filtered("a")]).toMatchObject([[{ Path: "a/b" }], []]);
  const blocked = json(`GET var/a/b?index=${ModifyIndex}`);
  const write = (x) => call(`PUT var/a/b?cas=${ModifyIndex}`, { Items: { x } });
  const replies = await Promise.all(["1", "2", "3"].map(write));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409, 409]);
  const winner = await blocked;
  for (const { text } of replies) expect(JSON.parse(text)).toEqual(winner);
  expect((await call(`DELETE var/a/b?cas=${ModifyIndex}`)).status).toBe(409);
  expect((await call("DELETE var/a/b")).status).toBe(204);
  expect(await call("GET var/a/b")).toMatchObject({ status: 404, headers: { "x-nomad-index": `${ModifyIndex + 2}` } });
});

test("what Nomad refuses is refused by name, and so are locks and callers with no token", async () => {
  const { call, json } = await startTestAgent();
  const Items = { x: "1" };
  for (const [route, body, status, message] of [
    ["var/a.b", { Items }, 400, "invalid path"],
    [`var/${"a".repeat(129)}`, { Items }, 400, "invalid path"],
    ["var/", { Items }, 400, "missing variable path"],
    ["var/nomad/other", { Items }, 400, "reserved"],
    ["var/nomad/job-templates/a/b", { Items }, 400, "reserved"],
    ["var/a?namespace=*", { Items }, 400, "invalid namespace"],
    ["var/a", {}, 400, "missing required Items"],
    ["var/a", { Items: { x: 1 } }, 400, "all strings"],
    ["var/a", { Items: { x: "é".repeat(32_768) } }, 400, "64KiB"],
    ["var/a", '{"Items": {"x": swordfish}}', 400, "must be JSON, such as"],
    ["var/a", '"swordfish"', 400, "must be JSON, such as"],
    ["var/a?cas=soon", { Items }, 400, '"cas"'],
    ["var/a?lock-acquire", { Items }, 501, "locks"],
  ])
    expect(await call(`PUT ${route}`, body), route).toMatchObject({ status, text: expect.stringContaining(message) });
  for (const route of ["GET vars", "GET var/a", "PUT var/a", "DELETE var/a", "PUT operator/keyring/reset"])
    expect((await call(route, undefined, {})).status).toBe(403);
  expect(await json("GET vars?namespace=*")).toEqual([]);
});

test("our commands put, get, list and purge, and replace nothing unasked", async () => {
  const { url, token, context } = await startTestAgent();
  let output = "";
  for (const stream of [process.stdout, process.stderr]) {
    const spy = vi.spyOn(stream, "write").mockImplementation((text) => (output += text));
    onTestFinished(() => spy.mockRestore());
  }
  async function run(verb, ...words) {
    output = "";
    await main(["var", verb, "--address", url, "--token", token, ...words]);
    process.exitCode = 0;
    return output;
  }
  const file = join(context.dataDir, "value");
  writeFileSync(file, "\uFEFFtwo\nlines");
  expect(await run("put", "a/b", "x=a=b", `y=@${file}`, "z=\\@")).toBe("Wrote a/b, at index 2\n");
  expect(await run("put", "a/b", "x=2")).toMatch(/^[^=]*--force[^=]*$/);
  expect(await run("put", "a/b", "swordfish")).toMatch(/Item 1 must be KEY=VALUE/);
  expect(JSON.parse(await run("get", "--json", "a/b")).Items).toEqual({ x: "a=b", y: "two\nlines", z: "@" });
  await run("put", "--check-index", "2", "a/b", "x=2");
  expect(await run("get", "--item", "x", "a/b")).toBe("2");
  expect(await run("get", "a/b")).toMatch(/Check index += 3[\s\S]*x +2/);
  expect(await run("list", "a")).toMatch(/default +a\/b/);
  expect(await run("purge", "--check-index", "2", "a/b")).toContain("not at index 2");
  expect(await run("purge", "a/b")).toBe("Purged a/b\n");
  expect(await run("get", "a/b")).toContain("There is no variable");
});
