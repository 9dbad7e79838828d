// nomad: 1.11.3
// timeout: 900
// Holds the table in docs/commands.md to the stock CLI's whole tree, and to what each command does with our agent.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { nomadPath, repoRoot, run, start, tempDir, waitFor } from "@cgwarden/vm/host";
import { periodicJob, RESIZE, WITH_ACTION } from "../batch/jobs.ts";
import { releaseFile } from "../releases/job-file.ts";
import { OurMachine } from "../week/machines.ts";
import { PARTIAL, REFUSED, WORKING } from "./stock-cli-lines.ts";

/** Older names, which no help lists. */
const UNLISTED = `fs init inspect logs plan validate alloc-status check client-config debug eval-status node-drain
  node-status server-force-leave server-join server-members`.split(/\s+/);

const release = (name: string) => releaseFile(name, { count: 1, update: "canary = 1", group: "scaling { max = 3 }" });
const cwd = tempDir({
  "one.hcl": release("one"),
  "two.hcl": release("two"),
  "tool.hcl": WITH_ACTION.replace('"web"', '"tool"').replace("exec sleep", "echo up; exec sleep"),
  "nightly.hcl": periodicJob("nightly", "@yearly"),
  "resize.hcl": RESIZE,
  "pool.hcl": 'node_pool "gpu" {}',
  "quota.hcl": 'name = "a"',
  "volume.hcl": 'type = "host"\nname = "a"\nplugin_id = "mkdir"\nnode_id = "a"',
});
const machine = new OurMachine();
// With no address for Consul or Vault, `operator debug` asks the agent alone.
const env = { NOMAD_ADDR: "", NOMAD_TOKEN: "", CONSUL_HTTP_ADDR: "", VAULT_ADDR: "" };
const launch = (words: readonly string[]) =>
  start([nomadPath("1.11.3"), ...words], { cwd, env, input: "", timeoutMs: 60_000 });

before(async () => Object.assign(env, await machine.boot()));
after(() => machine.destroy());

async function api(path: string) {
  return (await fetch(`${env.NOMAD_ADDR}/v1/${path}`, { headers: { "X-Nomad-Token": env.NOMAD_TOKEN } })).json();
}

const LOOKUPS = {
  ADDRESS: async () => new URL(env.NOMAD_ADDR).host,
  ALLOC: async () => (await api("job/web/allocations")).find(({ ClientStatus }) => ClientStatus === "running").ID,
  DEPLOYMENT: async () => (await api("job/web/deployment")).ID,
  EVAL: async () => (await api("job/web/evaluations"))[0].ID,
  NODE: async () => (await api("nodes"))[0].ID,
  POLICY: async () => (await api("scaling/policies"))[0].ID,
  SERVICE: async () => (await api("service/web"))[0].ID,
  async PROMOTABLE() {
    const { ID, TaskGroups } = await api("job/web/deployment");
    return TaskGroups.g.HealthyAllocs > 0 && ID;
  },
};

async function nomad(line: string) {
  const running = launch(
    await Promise.all(line.split(" ").map((word) => (LOOKUPS[word] ? waitFor(LOOKUPS[word]) : word))),
  );
  if (line.startsWith("monitor -")) {
    // It has no end, and nothing to show until something is logged.
    await waitFor(() => api("job/none").catch(() => running.output()));
    running.child.kill("SIGINT");
  }
  const result = await running.exited;
  assert.equal(result.signal, null, `it did not end\n${result.output}`);
  assert.doesNotMatch(result.output, /panic/);
  return result;
}

async function commandsUnder(path: readonly string[]): Promise<string[]> {
  const { output } = await launch([...path, "-help"]).exited;
  const lists = output.match(/^(Subcommands|\w+ commands):\n( {4}.*\n?)+/gm)?.join("") ?? "";
  // Only `monitor` is both a command and a group.
  const found = lists === "" || path.join() === "monitor" ? [path.join(" ")] : [];
  for (const [, name] of lists.matchAll(/^ {4}([a-z][\w-]*)/gm)) found.push(...(await commandsUnder([...path, name])));
  return found;
}

test("the manual gives each command one verdict, and each that asks an agent is tried here", async () => {
  const commands = [...(await commandsUnder([])), ...UNLISTED];
  const commandOf = (line: string) =>
    commands.filter((name) => `${line} `.startsWith(`${name} `)).sort((one, other) => other.length - one.length)[0];
  const manual = readFileSync(join(repoRoot, "docs/commands.md"), "utf8");
  const documented = [...manual.matchAll(/^\| (`.*?) \| (Works|In part|Refused|Local) \|/gm)].flatMap(
    ([, names, verdict]) =>
      [...names.matchAll(/`(.*?)`/g)].flatMap(([, name]) => {
        const meant = name.endsWith("*") ? commands.filter((one) => one.startsWith(name.slice(0, -1))) : [];
        return (meant.length > 0 ? meant : [name]).map((one) => `${one}: ${verdict}`);
      }),
  );
  const tried = new Map([
    ...WORKING.map(([line]) => [commandOf(line), "Works"] as const),
    ...PARTIAL.map((line) => [commandOf(line), "In part"] as const),
    ...REFUSED.map((line) => [commandOf(line), "Refused"] as const),
  ]);
  assert.deepEqual(documented.sort(), commands.map((name) => `${name}: ${tried.get(name) ?? "Local"}`).sort());
});

function testWorking(lines: typeof WORKING): void {
  for (const [line, prints, code = 0] of lines) {
    test(line, async () => {
      const result = await nomad(line);
      assert.equal(result.code, code, result.output);
      assert.match(result.output, prints);
      assert.doesNotMatch(result.output, /Unexpected response|does not support|^Error|Couldn't/m);
    });
  }
}

// What is refused needs a job that runs, and must leave it as the rest expect it.
const whileRunning = WORKING.findIndex(([line]) => line === "status web");
describe("works", () => testWorking(WORKING.slice(0, whileRunning)));
describe("works in part", () => {
  for (const line of PARTIAL) {
    test(line, async () => {
      const { code, output } = await nomad(line);
      assert.equal(code, 0, output);
      const [, archive] =
        /cgwarden does not support.*Created debug archive: (\S+)/s.exec(output) ?? assert.fail(output);
      assert.match((await run(["tar", "-xzOf", archive, "--wildcards", "*/jobs.json"], { cwd })).stdout, /"ID":"web"/);
    });
  }
});
describe("is refused by name", () => {
  for (const line of REFUSED) {
    test(line, async () => {
      const { code, output } = await nomad(line);
      assert.match(output, /cgwarden does not support/);
      assert.notEqual(code, 0, output);
    });
  }
});
describe("works", () => testWorking(WORKING.slice(whileRunning)));
