// nomad: 1.11.3
// timeout: 900
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { cli, freePorts, type Running, run, start, tempDir, waitFor } from "@cgwarden/vm/host";
import { ClientNode } from "../cluster/client-node.ts";
import { Servers } from "../cluster/servers.ts";
import { periodicJob, RESIZE, WITH_ACTION } from "./jobs.ts";

const servers = new Servers("1.11.3");
const node = new ClientNode(servers, "first");
let agent: Running;
let alone = "";

before(async () => {
  const [port] = await freePorts(1);
  alone = `http://127.0.0.1:${port}`;
  const config = tempDir({ "agent.hcl": `ports { http = ${port} }` });
  agent = start([cli, "agent", "--dev", "--no-cgroups", "--config", config]);
  await Promise.all([agent.waitForOutput(/agent ready/), servers.start().then(() => node.join())]);
});
after(() => Promise.all([agent.stop(), node.destroy(), servers.stop()]));

const CRONS = `@yearly|@annually|@monthly|@weekly|@daily|0 0 1 1 * 2040|5 4 3 2 1 * 2050-2060/3|0 0 1 1 * */7|*/7 3 * 6 *
|5/20 4/5 * 7 ?|0 0 L * *|0 0 LW * *|0 0 l 2 *|0 0 1W 5 *|0 0 15W 8 *|0 0 31W 10 *|0 0 31W 2,3 *|0 0 3,L,15W 4 *|0 0 * * 5L
|0 0 * 3 friL|0 0 * * 7L|0 0 * * 2#5|0 0 * * sun#1|0 0 * 9 1#2,3L,sat|0 0 13 8 5|0 0 */10 11 *|0 0 */10 11 3|0 0 *,9 11 3
|0 0 * aug 5-7|0 0 * August 1-7|0 0 * 8 0-0|0 0 * 8 mon-sun|0 0 * 8 7-2|0 0 * 8 1/2|0 0 * 8 */3|0 0 29 2 *|0 0 * 2 1#5
|00 09 01 jan-mar/2 *|30 2 * 7 *|0 0 1-31 12 1|0 0 5 12 0-6|* * * *|@midnight|60 * * * *|0 24 * * *|0 0 0 * *|0 0 * 13 *
|0 0 * * 8|0 0 12 * * 1|*/60 * * * *|0 0 * * 1#6|0 0 W * *|0 0 * * L|0 0 1 1 * 2100|0 0 L-2 * *|0 0 * * +1`;

test("each cron is refused, or next launches, just as with Nomad's servers", async () => {
  const template = await servers.api("jobs/parse", { JobHCL: periodicJob("c", "@daily"), Canonicalize: true });
  async function ask(address: string, cron: string, TimeZone: string): Promise<number | string> {
    const Job = { ...template, Periodic: { ...template.Periodic, Specs: [cron], TimeZone } };
    const response = await fetch(`${address}/v1/job/c/plan`, { method: "PUT", body: JSON.stringify({ Job }) });
    const text = await response.text();
    return response.ok
      ? new Date(JSON.parse(text).NextPeriodicLaunch).toISOString()
      : /cron/.test(text)
        ? "refused"
        : text;
  }
  const [ours, theirs] = [{}, {}];
  for (const cron of CRONS.replaceAll("\n", "").split("|")) {
    for (const zone of ["UTC", "America/New_York", "Asia/Kathmandu", "Australia/Lord_Howe"]) {
      const key = `${cron} in ${zone}`;
      [ours[key], theirs[key]] = await Promise.all([ask(alone, cron, zone), ask(servers.address, cron, zone)]);
    }
  }
  assert.deepEqual(ours, theirs);
  assert.equal(Object.values(ours).filter((answer) => answer === "refused").length, 15 * 4);
});

for (const [name, addressOf] of [
  ["an agent on its own", () => alone],
  ["a node of Nomad's servers", () => servers.address],
] as const) {
  describe(name, () => {
    const cwd = tempDir({ "pool.hcl": 'node_pool "gpu" {\ndescription = "Fast"\nmeta { a = "b" }\n}' });
    const options = (input = "") => ({ cwd, input, env: { NOMAD_ADDR: addressOf() } });
    const nomad = (line: string, input?: string) => servers.nomad(line.split(" "), options(input));
    const attempt = (line: string, input?: string) => servers.attempt(line.split(" "), options(input));
    const ours = (line: string, input?: string) => run([cli, ...line.split(" ")], options(input));
    const printed = (job: string, text: string) =>
      waitFor(async () => (await attempt(`alloc logs -job ${job}`)).stdout === text, { intervalMs: 500 });

    test("job dispatch carries a payload and meta, and a token starts one child", async () => {
      await nomad("job run -", RESIZE);
      const payload = "again and ".repeat(1600);
      const line = "job dispatch -meta size=9 -idempotency-token t -id-prefix-template cat resize -";
      const [child] = /resize\/dispatch-cat-\S+/.exec(await nomad(line, payload)) ?? assert.fail("no child");
      await printed(child, `${payload} 9 []\n`);
      assert.match(await nomad(line, payload), new RegExp(child));
      assert.equal((await nomad("job status resize")).match(/resize\/dispatch-/g)?.length, 1);
      assert.match((await attempt(line, "x".repeat(16_385))).output, /Payload exceeds maximum size; 16385 > 16384/);
      assert.match((await attempt("job dispatch resize")).output, /did not provide required meta keys: \[size]/);
      await waitFor(async () => /Pending +Running +Dead\n0 +0 +1\n/.test(await nomad("job status resize")));
      assert.match(await nomad("job status"), /resize +batch\/parameterized +50 +running/);
      const { stdout } = await ours("job dispatch --json --meta size=1 --meta Payload=n res -", "x");
      await printed(JSON.parse(stdout).DispatchedJobID, "x 1 [n]\n");
    });

    test("a periodic job launches by itself, and when forced", async () => {
      assert.match(await nomad("job run -", periodicJob("often", "*/3 * * * * * *")), /Approximate next launch time/);
      const launched = async () => /often\/periodic-\d+/.exec(await nomad("job status often"))?.[0];
      const child = await waitFor(launched, { intervalMs: 500 });
      await nomad("job stop often");
      await printed(child, "launched\n");
      await nomad("job run -", periodicJob("nightly", "@yearly"));
      assert.match(await nomad("job periodic force nightly"), /finished with status "complete"/);
      assert.match(await nomad("job status nightly"), /Previously Launched Jobs.*nightly\/periodic-\d+/s);
    });

    test("an action runs from either CLI", async () => {
      await nomad("job run -", WITH_ACTION);
      for (const result of [
        await attempt("action -job web -group main -task work greet"),
        await ours("action --job web greet"),
      ])
        assert.deepEqual([result.code, result.stdout], [3, "hello web\n"], result.output);
    });

    test("namespaces and node pools are applied, listed, shown and deleted", async () => {
      await nomad("namespace apply -description Live prod");
      assert.match(await nomad("namespace list"), /default +Default shared namespace\nprod +Live/);
      assert.match(await nomad("namespace status prod"), /Description += Live/);
      assert.equal(JSON.parse(await nomad("namespace inspect prod")).Name, "prod");
      await nomad("namespace delete prod");
      await nomad("node pool apply pool.hcl");
      assert.match(await nomad("node pool list"), /all .*\ndefault .*\ngpu +Fast/);
      assert.match(await nomad("node pool info gpu"), /a += b/);
      assert.match(await nomad("node pool jobs default"), /web +service/);
      assert.match(await nomad("node pool nodes default"), /ready/);
      await nomad("node pool delete gpu");
      assert.notEqual((await attempt("node pool delete default")).code, 0);
    });

    test("operator snapshot saves and restores, and refuses half a file", async () => {
      await nomad("operator snapshot save a.snap");
      await nomad("job stop -purge nightly");
      writeFileSync(join(cwd, "half.snap"), readFileSync(join(cwd, "a.snap")).subarray(0, 500));
      assert.notEqual((await attempt("operator snapshot restore half.snap")).code, 0);
      assert.notEqual((await attempt("job inspect nightly")).stdout.includes('"ID": "nightly"'), true);
      await nomad("operator snapshot restore a.snap");
      assert.match(await nomad("job status nightly"), /Periodic += true/);
    });
  });
}
