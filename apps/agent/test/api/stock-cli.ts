import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import {
  cli,
  freePorts,
  nomadPath,
  type Running,
  type RunOptions,
  run,
  start,
  tempDir,
  waitFor,
} from "@cgwarden/vm/host";

const SCRIPT =
  "trap 'echo got-hup' HUP; seq 1 50; echo oops >&2; echo first >>local/note; while :; do sleep 9 & wait; done";

const jobFile = (type: string, memory: number): string => `job "${type}-job" {
  type = "${type}"
  group "g" {
    ${type === "batch" ? "" : 'update { min_healthy_time = "1s" }'}
    network {
      port "http" {}
    }
    task "main" {
      driver       = "${type === "batch" && cgroupsOn ? "exec" : "raw_exec"}"
      kill_signal  = "SIGTERM"
      config {
        command = "/bin/sh"
        args    = ["-c", "${SCRIPT}"]
      }
      resources { memory = ${memory} }
    }
  }
}`;

const COMMAND_MS = 180_000;
let cgroupsOn = false;
let address = "";
const folder = tempDir();
const launch = (words: readonly string[], options?: RunOptions): Running =>
  start([nomadPath("1.11.3"), ...words], {
    timeoutMs: COMMAND_MS,
    cwd: folder,
    env: { NOMAD_ADDR: address },
    ...options,
  });

/** `line` is split at spaces, and `more` is passed as it is. */
async function nomad(line: string, { code = 0, more = [] as string[], input = "" } = {}): Promise<string> {
  const result = await launch([...line.split(" "), ...more], { input }).exited;
  assert.equal(result.code, code, `nomad ${line}\n${result.output}`);
  assert.doesNotMatch(
    result.output,
    /panic|Unexpected response|^Error|Couldn't|error fetching/m,
    `nomad ${line}\n${result.output}`,
  );
  return result.output;
}

async function api<T>(path: string): Promise<T> {
  return (await fetch(`${address}/v1/${path}`)).json() as T;
}

function runningAllocation(job: string, not?: string): Promise<string> {
  return waitFor(async () => {
    const all = await api<{ ID: string; ClientStatus: string }[]>(`job/${job}/allocations`);
    return all.find(({ ID, ClientStatus }) => ClientStatus === "running" && ID !== not)?.ID;
  });
}

function waitForLog(id: string, pattern: RegExp): Promise<unknown> {
  return waitFor(async () =>
    pattern.test(await (await fetch(`${address}/v1/client/fs/logs/${id}?task=main&plain`)).text()),
  );
}

/** Drives a development agent with every command of the unmodified CLI that the API is meant for. */
export function testStockCli(options: { readonly cgroups: boolean }): void {
  cgroupsOn = options.cgroups;
  let agent: Running | undefined;
  before(async () => {
    const [port] = await freePorts(1);
    address = `http://127.0.0.1:${port}`;
    const config = tempDir({ "agent.hcl": `ports { http = ${port} }` });
    agent = start([cli, "agent", "--dev", "--config", config, ...(cgroupsOn ? [] : ["--no-cgroups"])]);
    await agent.waitForOutput(/agent ready/);
  });
  after(async () => assert.doesNotMatch((await agent?.stop())?.output ?? "", /request failed/));

  // Side by side, since each start of the CLI takes seconds under emulation.
  describe("with Nomad's CLI", { concurrency: true }, () => {
    for (const type of ["service", "batch", "system"])
      describe(`a ${type} job`, { concurrency: 1 }, () => testJob(type));
  });

  test("a job that does not fit says why", async () => {
    writeFileSync(join(folder, "huge.hcl"), jobFile("batch", 9_000_000));
    assert.match(await nomad("job run huge.hcl", { code: 2 }), /Dimension "memory" exhausted/);
    assert.match(await nomad("job status batch-job"), /Placement Failure/);
  });

  test("the agent is described, measured and tidied", async () => {
    assert.match(await nomad("node status"), /dc1 .* eligible +ready/);
    assert.match(await nomad("agent-info"), /node_id = [\da-f-]{36}/);
    assert.match(await nomad("operator metrics"), /"nomad.client.host.memory.total"/);
    assert.match(await nomad("operator metrics -format prometheus"), /^nomad_client_allocated_memory\{/m);
    await nomad("job stop -detach batch-job");
    await nomad("system gc");
    assert.deepEqual(await api("allocations"), []);
    const unsupported = await run([nomadPath("1.11.3"), "quota", "list"], { env: { NOMAD_ADDR: address } });
    assert.match(unsupported.output, /cgwarden does not support GET \/v1\/quotas/);
  });
}

function testJob(type: string): void {
  const [job, file] = [`${type}-job`, `${type}.hcl`];
  let id = "";
  let short = "";

  test("is validated, planned and run", async () => {
    writeFileSync(join(folder, file), jobFile(type, 64));
    assert.match(await nomad(`job validate ${file}`), /validation successful/);
    assert.match(
      await nomad(`job plan ${file}`, { code: 1 }),
      /\+ Task Group: "g" \(1 create\).*All tasks successfully allocated/s,
    );
    assert.match(
      await nomad(`job run ${file}`),
      type === "service" ? /Deployment completed successfully/ : /finished with status "complete"/,
    );
    id = await runningAllocation(job);
    short = id.slice(0, 8);
    writeFileSync(join(folder, file), jobFile(type, 96));
    assert.match(await nomad(`job plan ${file}`), /in-place update.*MemoryMB: +"64" => "96"/s);
    assert.match(await nomad(`job run -detach ${file}`), /Job registration successful/);
    assert.match(await nomad(`job run -check-index 0 ${file}`, { code: 1 }), /Enforcing job modify index 0/);
  });

  test("is shown", async () => {
    assert.match(await nomad("job status"), new RegExp(`${job} +${type} +50 +running`));
    assert.match(await nomad(`job status ${job}`), new RegExp(`${short} .* run +running`));
    assert.equal(JSON.parse(await nomad(`job inspect ${job}`)).Job.Type, type);
    assert.equal((await nomad(`job inspect -hcl ${job}`)).trim(), jobFile(type, 96));
    const status = await nomad(`alloc status -stats -verbose ${short}`);
    assert.match(status, /\*http +yes +127\.0\.0\.1:\d+.*iB\/96 MiB.*Memory Stats.*CPU Stats.*Task started by client/s);
    if (cgroupsOn) assert.match(status, /Max Usage.*Throttled Periods.*in cgroup \/sys\/fs\/cgroup\/.*nomad/s);
    const node = await nomad("node status -self -verbose -stats");
    assert.match(
      node,
      new RegExp(`Allocated Resources.*Host Resource Utilization.*iB +\\S+ .iB/.*CPU Stats.*${id}.*kernel.name`, "s"),
    );
    if (cgroupsOn) assert.match(node, /Tasks run under nomad/);
    if (type !== "service") return;
    assert.match(await nomad(`job history -p ${job}`), /MemoryMB: +"64" => "96"/);
    const firstId = async (list: string): Promise<string> =>
      /^[\da-f]{8}(?=.* service-job )/m.exec(await nomad(list))?.[0] ?? "";
    assert.match(await nomad(`deployment status ${await firstId("deployment list")}`), /Job ID += service-job/);
    assert.match(await nomad(`eval status ${await firstId("eval list")}`), /Job ID += service-job/);
  });

  test("has its logs and files read and followed, and is signalled", async () => {
    await waitForLog(id, /^50$/m);
    assert.match(await nomad(`alloc logs ${short}`), /^1\n2\n.*\n50\n$/s);
    assert.equal(await nomad(`alloc logs -stderr ${short}`), "oops\n");
    assert.equal(await nomad(`alloc logs -tail -n 2 ${short}`), "49\n50\n");
    assert.match(await nomad(`alloc fs ${short} main`), /drwx.* local\//);
    assert.equal(await nomad(`alloc fs ${short} main/local/note`), "first\n");
    const followers = [
      launch(["alloc", "logs", "-f", short]),
      launch(["alloc", "fs", "-f", "-tail", short, "alloc/logs/main.stdout.0"]),
    ];
    for (const follower of followers) await follower.waitForOutput(/^50$/m, COMMAND_MS);
    await nomad(`alloc signal -s HUP ${short}`);
    for (const follower of followers) {
      await follower.waitForOutput(/got-hup/);
      assert.doesNotMatch((await follower.stop()).output, /panic|rror/);
    }
  });

  test("is entered, with and without a terminal", async () => {
    const script = "cat; echo $NOMAD_JOB_NAME; cat /proc/self/cgroup; exit 3";
    const output = await nomad(`alloc exec ${short} sh -c`, { more: [script], input: "hello\n", code: 3 });
    assert.match(output, new RegExp(`^hello\n${job}\n`));
    if (cgroupsOn) assert.match(output, new RegExp(`${id}\\.main`));
    // script(1) gives the CLI a terminal, and the pipe from sleep keeps its input open.
    const command = `stty rows 30 cols 99; ${nomadPath("1.11.3")} alloc exec -t ${short} sh -c 'sleep 1; stty size; echo done'`;
    const terminal = await run(
      ["sh", "-c", 'mkfifo $1; exec script -qec "$0" /dev/null <>$1', command, `${type}.fifo`],
      {
        cwd: folder,
        env: { NOMAD_ADDR: address, SHELL: "/bin/sh" },
      },
    );
    assert.match(terminal.output, /30 99\r\ndone/);
  });

  test("is restarted, replaced, scaled and stopped", async () => {
    await nomad(`alloc restart ${short}`);
    await waitForLog(id, /(^50$.*){2}/ms);
    assert.match(await nomad(`job restart -yes -on-error fail ${job}`), /Job restarted successfully/);
    await waitForLog(id, /(^50$.*){3}/ms);
    assert.match(await nomad(`alloc stop ${short}`), /finished with status "complete"/);
    await runningAllocation(job, id);
    assert.match(await nomad(`job scale ${job} ${type === "system" ? 0 : 2}`), /finished with status "complete"/);
    assert.match(await nomad(`job stop ${job}`), /finished with status "complete"/);
    await waitFor(async () => (await api<{ Status: string }>(`job/${job}`)).Status === "dead");
    assert.match(await nomad(`job stop -purge ${job}`), /finished with status "complete"/);
    assert.deepEqual(await api(`jobs?prefix=${job}`), []);
  });
}
