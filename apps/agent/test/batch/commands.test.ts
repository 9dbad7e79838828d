import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { run, tempDir } from "@cgwarden/vm/host";
import { expect, inject, test, vi } from "vitest";
import { eventually, shellJob, startTestAgent } from "../api/harness.ts";
import { periodicJob, RESIZE, WITH_ACTION } from "./jobs.ts";

vi.setConfig({ testTimeout: 90_000 });

async function setUp(files = {}) {
  const agent = await startTestAgent();
  const cwd = tempDir(files);
  const env = { NOMAD_ADDR: agent.url, NOMAD_TOKEN: agent.token };
  const attempt = (line, input = "") => run([process.execPath, inject("cli"), ...line.split(" ")], { cwd, env, input });
  async function cli(line, input = "") {
    const { code, output, stdout } = await attempt(line, input);
    expect(code, output).toBe(0);
    return stdout;
  }
  const submit = async (JobHCL) => agent.json("PUT jobs", { Job: await agent.json("PUT jobs/parse", { JobHCL }) });
  return { ...agent, cwd, attempt, cli, submit };
}

test("a dispatch hands its task the payload and the meta, and the parent lists the child", async () => {
  const { cli, attempt, json, call } = await setUp();
  expect(await cli("job run -", RESIZE)).toContain("It runs when it is dispatched");
  const said = await cli("job dispatch --meta size=a=b --id-prefix-template cat res -", "né\r\n");
  const [child] = /resize\/dispatch-cat-\d+-[\da-f]{8}/.exec(said);
  const [{ ID }] = await json(`GET job/${child}/allocations`);
  const log = async () => (await call(`GET client/fs/logs/${ID}?task=work&type=stdout&plain=true`)).text;
  await eventually(async () => expect(await log()).toBe("né\r\n a=b []\n"));
  expect(await cli("job status resize")).toContain(child);

  expect(await attempt("job dispatch --meta size=1 resize /dev/zero")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("over the limit"),
  });
  expect(await call("PUT job/resize/dispatch/payload", Buffer.alloc(16_385))).toMatchObject({ status: 413 });
  expect(await call("PUT job/resize/dispatch", { Payload: "not base64" })).toMatchObject({ status: 400 });
  expect(await json("GET jobs")).toHaveLength(2);
});

test("a periodic job tells its next launch and can be forced, and run refuses it by name", async () => {
  const { cli, attempt } = await setUp({ "n.hcl": periodicJob("nightly", "0 0 1 6 * 2099") });
  expect(await cli("job run n.hcl")).toMatch(/next launch is at 2099-/);
  expect(await cli("job periodic force night")).toMatch(/"nightly\/periodic-\d+" is launched/);
  expect(await cli("job stop nightly")).toContain("is stopped");
  expect((await attempt("run --no-cgroups n.hcl")).output).toContain('the "periodic" block is not supported');
  expect((await attempt("job validate -", periodicJob("n", "0 0 31 4 *"))).output).toContain("never fires");
});

test("an action runs in its task, and a change to it replaces nothing", async () => {
  const { cli, attempt, submit, json } = await setUp();
  await cli("job run -", WITH_ACTION);
  expect(await attempt("action --job web greet")).toMatchObject({ code: 3, stdout: "hello web\n" });
  await submit(WITH_ACTION.replace("hello", "bye"));
  expect(await attempt("job action -job web greet")).toMatchObject({ code: 3, stdout: "bye web\n" });
  expect(await json("GET job/web/allocations")).toHaveLength(1);
  expect((await attempt("action --job web great")).stderr).toContain("There is: greet");
  expect(JSON.parse(await cli("action --job web --json"))).toMatchObject([{ Name: "greet", TaskName: "work" }]);
});

test("namespaces and pools are applied from files, and a near miss is named", async () => {
  const { cli, attempt, json, call } = await setUp({
    "ns.hcl": '\ufeffname = "prod"\r\ndescription = "Live"\r\nmeta {\r\n\ttier = 1\r\n}\r\n',
    "pool.hcl": 'node_pool "gpu" {\n description = "Fast"\n}',
    "quota.hcl": 'name = "q"\nquota = "small"',
  });
  const waiting = json("GET namespaces?index=1");
  await cli("namespace apply ns.hcl");
  expect(await waiting).toMatchObject([
    { Name: "default" },
    { Name: "prod", Description: "Live", Meta: { tier: "1" } },
  ]);
  await cli("node pool apply pool.hcl");
  expect(JSON.parse(await cli("node pool list --json")).map(({ Name }) => Name)).toEqual(["all", "default", "gpu"]);
  expect((await attempt("namespace apply quota.hcl")).stderr).toMatch(/quota.hcl:2.*"quota" is not supported/s);
  const limited = { Name: "q", Capabilities: { EnabledTaskDrivers: ["docker"] } };
  expect((await call("PUT namespace", limited)).text).toContain('"capabilities"');

  expect((await attempt("job run --detach --namespace prdo -", WITH_ACTION)).stderr).toContain('Did you mean "prod"?');
  expect((await json("PUT jobs?namespace=prod", { Job: shellJob("a", "exec sleep 99") })).Warnings).toBe("");
  expect((await call("DELETE namespace/prod")).text).toContain("has non-terminal jobs");
  for (const path of ["namespace/default", "node/pool/all"]) expect((await call(`DELETE ${path}`)).status).toBe(400);
  await cli("node pool delete gpu");
  expect((await call("GET node/pool/gpu")).status).toBe(404);
});

test("a restore undoes what came after the backup, and leaves alone what did not change", async () => {
  const { cli, json, call, cwd, runScript, submit } = await setUp();
  const kept = await runScript("kept", "exec sleep 99");
  for (const name of ["changed", "lost"]) await runScript(name, "exec sleep 99");
  await submit(periodicJob("nightly", "@yearly"));
  await call("PUT namespace/prod", {});
  await json("PUT var/app", { Items: { password: "sesame" } });
  await cli("operator snapshot save a.snap");
  expect(statSync(join(cwd, "a.snap")).mode & 0o777).toBe(0o600);
  expect(gunzipSync(readFileSync(join(cwd, "a.snap"))).toString()).not.toContain("sesame");

  for (const name of ["changed", "new"]) await runScript(name, "exec sleep 98");
  await json("DELETE job/lost?purge=true");
  await call("DELETE namespace/prod");
  await json("PUT var/app", { Items: { password: "other" } });
  const expected = JSON.parse(await cli("operator snapshot restore --dry-run --json a.snap"));
  expect(expected).toMatchObject({
    ...{ Added: [{ JobID: "lost" }], Changed: [{ JobID: "changed" }], Purged: [{ JobID: "new" }] },
    Unchanged: [{ JobID: "kept" }, { JobID: "nightly" }],
  });
  expect((await json("GET job/new")).Stop).toBe(false);
  expect(JSON.parse(await cli("operator snapshot restore --json a.snap"))).toMatchObject(expected);

  expect((await json("GET jobs")).map(({ ID }) => ID)).toEqual(["changed", "kept", "lost", "nightly"]);
  expect((await json("GET job/changed")).TaskGroups[0].Tasks[0].Config.args[1]).toBe("exec sleep 99");
  expect(await json("GET job/kept/allocations")).toMatchObject([{ ID: kept, ClientStatus: "running" }]);
  expect([(await json("GET var/app")).Items, (await json("GET namespace/prod")).Name]).toEqual([
    { password: "sesame" },
    "prod",
  ]);
});

test("a backup that is damaged, cut short or cannot be carried out changes nothing", async () => {
  const { cli, attempt, json, call, cwd, runScript } = await setUp();
  await runScript("a", "exec sleep 99");
  await cli("operator snapshot save a.snap");
  const good = readFileSync(join(cwd, "a.snap"));
  await json("DELETE job/a?purge=true");
  await runScript("a", "exec sleep 99", { Type: "batch" });
  await call("PUT namespace/later", {});

  const flipped = (at) => good.map((byte, index) => (index === at ? byte ^ 0x10 : byte));
  const edited = (from, to) => gzipSync(gunzipSync(good).toString().replace(from, to));
  const cases = [
    ...[0, 9, good.length >> 1, good.length - 1].map((length) => [good.subarray(0, length), "cut short"]),
    ...[0, 30, good.length >> 1, good.length - 6].map((at) => [flipped(at), "damaged"]),
    [gzipSync("meta.json"), "not a backup of cgwarden"],
    [edited('"cgwardenBackup":1', '"cgwardenBackup":2'), "restore it with that"],
    [edited('"Count":1', '"Count":-1'), "count must be at least 0"],
    [good, 'Cannot restore the job "a"'],
  ];
  for (const [file, reason] of cases) {
    const { status, text } = await call("PUT operator/snapshot", file);
    expect([status, text]).toEqual([400, expect.stringMatching(new RegExp(`${reason}.*Nothing has been changed`))]);
  }
  expect([(await json("GET job/a")).Type, (await json("GET namespaces")).length]).toEqual(["batch", 2]);
  writeFileSync(join(cwd, "a.snap"), "mine");
  expect((await attempt("operator snapshot save a.snap")).stderr).toContain("already exists");
});
