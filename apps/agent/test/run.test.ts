import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { jobOf, NO_RETRIES, shellTask } from "./support/job-text.ts";

const examples = join(import.meta.dirname, "../../../examples/jobs");

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "cgwarden test "));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Starts the built CLI with cgroups off, with `job` on its standard input. */
function start(job, { words = ["-"], temp = scratch() } = {}) {
  const child = spawn(process.execPath, [inject("cli"), "run", "--no-cgroups", ...words], {
    env: { ...process.env, TMPDIR: temp },
  });
  const seen = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"])
    child[stream].setEncoding("utf8").on("data", (text) => (seen[stream] += text));
  child.stdin.end(job);
  onTestFinished(() => void child.kill("SIGTERM"));
  return {
    child,
    temp,
    sees: (pattern) => vi.waitUntil(() => pattern.exec(seen.stdout), 20_000),
    ended: once(child, "close").then(([code]) => ({ code, ...seen, left: readdirSync(temp) })),
  };
}

const isAlive = (pid) => existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));

test("a batch job prints its events, its output by task and a summary, and leaves nothing", async () => {
  const { code, stdout, stderr, left } = await start(
    jobOf("batch", shellTask("t", "echo out; printf 'no newline' >&2")),
  ).ended;
  expect(stdout).toMatch(/t: Received.*\n.*t: Task Setup.*\n.*t: Started.*\n\[t] out\n.*t: Terminated: Exit Code: 0\n/);
  expect(stdout).toMatch(/Peak memory +CPU time\nt +complete +0 +0 .*\nJob "test" complete\n$/);
  expect([code, stderr, left]).toEqual([0, "[t] no newline\n", []]);
});

test("a job that fails gives exit 1, and --json prints objects only", async () => {
  const { code, stdout } = await start(jobOf("batch", NO_RETRIES + shellTask("t", "exit 3")), { words: ["-json", "-"] })
    .ended;
  const last = stdout.trim().split("\n").map(JSON.parse).at(-1);
  expect([code, last]).toMatchObject([1, { outcome: "failed", tasks: [{ task: "t", status: "failed", exitCode: 3 }] }]);
});

test.each([
  ["/no/such/program", /Driver Failure: .*\/no\/such\/program/],
  ["/etc/passwd", /Driver Failure: .*\/etc\/passwd.*(not executable|EACCES)/],
])("the command %s is a driver failure that says why, not exit 127", async (command, reason) => {
  const { code, stdout } = await start(jobOf("batch", NO_RETRIES + shellTask("t", "")).replace("/bin/sh", command))
    .ended;
  expect([code, stdout]).toEqual([1, expect.stringMatching(reason)]);
  expect(stdout).not.toMatch(/Terminated/);
});

test.each([
  ["a malformed job", 'job "x" {\n  group {{', /:2:\d+/],
  ["a misspelt setting", jobOf("batch", shellTask("t", "true")).replace("command", "comand"), /comand[\s\S]*command/],
  ["a driver that we lack", jobOf("batch", shellTask("t", "true")).replace("raw_exec", "lxc"), /lxc/],
  [
    "an unmet constraint",
    jobOf(
      "batch",
      shellTask("t", "true", { body: 'constraint {\nattribute = "${attr.unique.hostname}"\nvalue = "elsewhere"\n}' }),
    ),
    /unique\.hostname/,
  ],
  [
    "a task too large for the host",
    jobOf("batch", shellTask("t", "true", { body: "resources { memory = 99999999 }" })),
    /memory/,
  ],
])("%s gives exit 2 and the reason, with nothing started", async (_name, job, reason) => {
  const { code, stdout, stderr, left } = await start(job).ended;
  expect([code, stderr, left]).toEqual([2, expect.stringMatching(reason), []]);
  expect(stdout + stderr).not.toMatch(/Started|\n {4}at /);
});

test("the job's datacenter and node pool are adopted, and a job as Windows saves it runs", async () => {
  const job = jobOf("batch", shellTask("tâche", "echo $NOMAD_DC ${node.pool} é")).replace(
    "type",
    'datacenters = ["eu"]\nnode_pool = "gpu"\ntype',
  );
  expect((await start(`\ufeff${job.trim().replaceAll("\n", "\r\n")}`).ended).stdout).toContain("[tâche] eu gpu é\n");
});

test("a task can listen on its dynamic port", async () => {
  const listen = `"${process.execPath}" -e 'const s = require("net").createServer().listen(process.env.NOMAD_PORT_http, process.env.NOMAD_IP_http, () => console.log(s.address().port, s.close() && "open"))'`;
  const { stdout } = await start(jobOf("sysbatch", `network {\nport "http" {}\n}${shellTask("t", listen)}`)).ended;
  expect(stdout).toMatch(/\[t] [23]\d{4} open\n/);
});

test("a second signal kills a task that ignores the first", async () => {
  const run = start(
    jobOf("service", shellTask("t", "trap '' INT; echo $$; exec sleep 600", { body: 'kill_timeout = "30s"' })),
  );
  const [, pid] = await run.sees(/\[t] (\d+)/);
  run.child.kill("SIGINT");
  await run.sees(/Killing/);
  run.child.kill("SIGINT");
  expect([await run.ended, isAlive(pid)]).toMatchObject([{ code: 0, left: [] }, false]);
});

test("a reader that goes away stops the job", async () => {
  const run = start(jobOf("service", shellTask("t", "while echo $$; do sleep 0.1; done")));
  const [, pid] = await run.sees(/\[t] (\d+)/);
  run.child.stdout.destroy();
  expect([(await run.ended).left, isAlive(pid)]).toEqual([[], false]);
});

test("the task and folder of a killed run are reported and cleared by the next", async () => {
  const killed = start(jobOf("service", shellTask("t", "echo $$; exec sleep 600")));
  const [, pid] = await killed.sees(/\[t] (\d+)/);
  killed.child.kill("SIGKILL");
  await killed.ended;
  const { stderr, left } = await start(jobOf("batch", shellTask("t", "true")), { temp: killed.temp }).ended;
  expect([stderr, left, isAlive(pid)]).toEqual([expect.stringMatching(/a killed run left/), [], false]);
});

test("the example jobs run", async () => {
  const hello = await start("", { words: ["-var", "name=you", `${examples}/hello.nomad.hcl`] }).ended;
  const pipeline = await start("", { words: [`${examples}/pipeline.nomad.hcl`] }).ended;
  expect([hello.code, hello.stdout]).toEqual([0, expect.stringContaining("[greet] Hello, you")]);
  expect(pipeline.stdout).toMatch(/\[report] apple\n\[report] pear\n\[report] pipeline\n/);
  const ticker = start("", { words: [`${examples}/ticker.nomad.hcl`] });
  for (const index of [0, 1]) await ticker.sees(new RegExp(`\\[tick\\.${index}] tick on port \\d+`));
  ticker.child.kill("SIGTERM");
  expect((await ticker.ended).code).toBe(0);
});

test("a task waits for a reader that pauses, which then gets every line", async () => {
  const temp = scratch();
  const marker = join(scratch(), "done");
  const job = jobOf("batch", shellTask("t", `seq 3000000; touch '${marker}'`));
  const { child, ended } = start(job, { temp });
  child.stdout.pause();
  await vi.waitUntil(() => child.stdout.readableLength > 10_000, 20_000);
  await sleep(3000);
  expect(existsSync(marker)).toBe(false);
  child.stdout.resume();
  const { code, stdout } = await ended;
  expect([code, stdout.match(/^\[t] \d+$/gm).length]).toEqual([0, 3_000_000]);
});

test.each([
  ["ulimit -Sn 500", "500"],
  ["ulimit -n 3000", "3000"],
  ["export CGWARDEN_TASK_NOFILE=700", "700"],
])("after %s, a task's soft limit of open files is %s", (prelude, soft) => {
  const argv = ["-c", `${prelude}; "$@"; :`, "sh", process.execPath, inject("cli"), "run", "--no-cgroups", "-"];
  const options = { input: jobOf("batch", shellTask("t", "ulimit -Sn")), env: { ...process.env, TMPDIR: scratch() } };
  expect(`${execFileSync("sh", argv, options)}`).toContain(`[t] ${soft}\n`);
});
