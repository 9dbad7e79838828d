// An operator's week, in words that both CLIs take. What each step did is read from the API.
import assert from "node:assert/strict";
import { run, tempDir, waitFor } from "@cgwarden/vm/host";
import { periodicJob, RESIZE } from "../batch/jobs.ts";
import { jobFile } from "../cluster/client-node.ts";

export interface Machine {
  /** Starts the agent, or starts it again, and resolves once it answers. */
  boot(): Promise<{ NOMAD_ADDR: string; NOMAD_TOKEN: string }>;
  shutDown(): Promise<unknown>;
}

function web(release: string): string {
  const script = release === "bad" ? "echo no database >&2; exit 3" : `echo ${release}; exec sleep 900`;
  const text = jobFile("web", { count: 2, script, group: 'restart {\nattempts = 0\nmode = "fail"\n}' });
  return text.replace("update {", 'update {\ncanary = 1\nprogress_deadline = "0s"');
}

/** The steps, to be taken in order. `cli` is a command line's start. */
export function weekOf(machine: Machine, cli: readonly string[], isStock: boolean): [string, () => Promise<void>][] {
  const cwd = tempDir();
  let env = { NOMAD_ADDR: "", NOMAD_TOKEN: "" };

  async function command(line: string, { code = 0, input = "" } = {}): Promise<string> {
    const result = await run([...cli, ...line.split(" ")], { cwd, env, input, timeoutMs: 120_000 });
    assert.equal(result.code, code, `${line}\n${result.output}`);
    return result.output;
  }
  async function api(path: string) {
    return (await fetch(`${env.NOMAD_ADDR}/v1/${path}`, { headers: { "X-Nomad-Token": env.NOMAD_TOKEN } })).json();
  }
  const until = (read: () => Promise<unknown>, expected: unknown) =>
    waitFor(async () => assert.deepEqual(await read(), expected) ?? true);
  const running = async () => (await api("job/web/allocations")).filter((one) => one.ClientStatus === "running");
  const versions = async () => (await running()).map(({ JobVersion }) => JobVersion).sort();
  const ids = async () => (await running()).map(({ ID }) => ID).sort();
  const deployment = () => api("job/web/deployment");
  const succeeds = () => until(async () => (await deployment()).Status, "successful");
  const logs = (job: string, text: string) => until(() => command(`alloc logs -job ${job}`), text);
  async function childOf(parent: string): Promise<string> {
    const children = () => api(`jobs?prefix=${parent}/`);
    await until(async () => (await children()).map(({ Status }) => Status), ["dead"]);
    return (await children())[0].ID;
  }
  const standing = async () => (await api("nodes")).map((node) => [node.Status, node.SchedulingEligibility]);
  async function boot(eligibility: string): Promise<void> {
    env = await machine.boot();
    await until(standing, [["ready", eligibility]]);
  }

  return Object.entries({
    async deploy() {
      await boot("eligible");
      await command("job run -", { input: web("one") });
      assert.deepEqual(await versions(), [0, 0]);
      await logs("web", "one\n");
    },
    async canary() {
      assert.match(await command("job plan -", { input: web("two"), code: 1 }), /1 canary/);
      await command("job run -detach -", { input: web("two") });
      await until(async () => (await deployment()).TaskGroups.main.HealthyAllocs, 1);
      await until(versions, [0, 0, 1]);
      assert.match(await command("job status web"), /requires manual promotion/);
    },
    async promote() {
      await command("job promote web");
      await succeeds();
      await until(versions, [1, 1]);
      await logs("web", "two\n");
    },
    async "a bad version"() {
      const serving = await ids();
      const output = await command("job run -", { input: web("bad"), code: 1 });
      assert.match(output, /Failed due to unhealthy allocations/);
      for (const line of isStock ? [] : ["job status web", "deployment status --job web"])
        assert.match(await command(line), /Exit Code: 3.*\| no database/s);
      await until(ids, serving);
    },
    async revert() {
      const serving = await ids();
      assert.match(await command("job history -p web"), /no database/);
      await command("job revert web 1");
      await succeeds();
      await until(versions, [3, 3]);
      assert.deepEqual(await ids(), serving);
    },
    async scale() {
      await command("job scale web 3");
      await succeeds();
      await until(versions, [4, 4, 4]);
    },
    async "a nightly job"() {
      // Half a day away, so that only the forced launch happens.
      const cron = `0 ${(new Date().getUTCHours() + 12) % 24} * * *`;
      assert.match(await command("job run -", { input: periodicJob("nightly", cron) }), /next launch/);
      await command(`job periodic force ${isStock ? "" : "--wait "}nightly`);
      await logs(await childOf("nightly"), "launched\n");
    },
    async "a dispatch"() {
      await command("job run -", { input: RESIZE });
      await command(`job dispatch ${isStock ? "" : "--wait "}-meta size=9 resize -`, { input: "cat.png" });
      await logs(await childOf("resize"), "cat.png 9 []\n");
    },
    async drain() {
      await command("node drain -self -enable -yes -deadline 1s");
      await until(versions, []);
      await until(async () => (await api("nodes"))[0].Drain, false);
    },
    async "restart the agent"() {
      await machine.shutDown();
      await boot("ineligible");
      assert.match(await command("node status"), /ineligible/);
      assert.deepEqual(await versions(), []);
    },
    async return() {
      await command("node eligibility -self -enable");
      await until(versions, [4, 4, 4]);
      await logs("web", "two\n");
    },
    async "back up and restore"() {
      const serving = await ids();
      await command("operator snapshot save friday.snap");
      await command("job stop -purge nightly");
      await command("job run -", { input: periodicJob("mistake", "@yearly") });
      const parents = async () => (await api("jobs")).flatMap(({ ID, ParentID }) => (ParentID ? [] : ID));
      assert.deepEqual(await parents(), ["mistake", "resize", "web"]);
      await command("operator snapshot restore friday.snap");
      await until(parents, ["nightly", "resize", "web"]);
      assert.deepEqual(await ids(), serving);
      await command("job stop -detach web");
      await until(versions, []);
    },
  });
}
