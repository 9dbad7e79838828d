// ci: v2 v1
// full: stacked hybrid comount v2@6.12
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { cgroupVersion, run, sh, start, waitFor } from "@cgwarden/vm/guest";
import { jobOf, NO_RETRIES, runCommand, shellTask } from "./run-jobs.ts";
import { taskCgroups } from "./service/agent-support.ts";

const memory = (megabytes) => `resources { memory = ${megabytes} }`;
const survivors = async () => (await run(["pgrep", "-f", "^sleep 777"])).stdout;
const DAEMONIZE = `(setsid sh -c 'trap "" TERM INT; echo detached; exec sleep 7777' &); exec sleep 7778`;

test("a task that outgrows its memory is killed, reported as out of memory, and fails the job", async () => {
  const hog = shellTask("hog", "exec dd if=/dev/zero of=/dev/null bs=200M count=1", { body: memory(32) });
  const { code, output } = await run(runCommand(jobOf("batch", NO_RETRIES + hog)));
  assert.equal(code, 1, output);
  assert.match(output, /Out Of Memory: .*limit 32 MiB, peak 3\d/);
  assert.match(output, /Exit Code: 137, Signal: 9, OOM Killed/);
  assert.match(output, /hog +out of memory +137/);
  assert.deepEqual(await taskCgroups(), []);
});

test("a pinned task owns its core and the sharer has the others, under --cgroup-parent", async () => {
  const show = "grep Cpus_allowed_list /proc/self/status; echo $NOMAD_PARENT_CGROUP; cat /proc/self/cgroup";
  const after = (file) => `until [ -e $NOMAD_ALLOC_DIR/data/${file} ]; do sleep 0.1; done`;
  const touch = (file) => `touch $NOMAD_ALLOC_DIR/data/${file}`;
  const owner = shellTask("owner", `${show}; ${touch("a")}; ${after("b")}`, { body: "resources { cores = 1 }" });
  const sharer = shellTask("sharer", `${after("a")}; ${show}; ${touch("b")}`);
  const { code, output } = await run(runCommand(jobOf("batch", owner + sharer), "--cgroup-parent", "mine.slice"));
  assert.equal(code, 0, output);
  const cpus = (task) => new RegExp(`\\[${task}] Cpus_allowed_list:\\s*(\\S+)`).exec(output)[1];
  assert.equal(cpus("sharer"), { 0: "1-3", 1: "0,2-3", 2: "0-1,3", 3: "0-2" }[cpus("owner")], output);
  assert.match(output, /\[owner] mine\.slice\n/);
  assert.match(output, /\[owner] .*:\/mine\.slice\/reserve(\.slice)?\/[\da-f-]+\.owner/);
});

for (const signal of ["SIGINT", "SIGTERM"]) {
  test(`${signal} ends a daemonized child that ignores it, and leaves no cgroup or folder`, async () => {
    const body = 'user = "nobody"\nkill_timeout = "1s"';
    const job = start(runCommand(jobOf("service", shellTask("runaway", `id -un; ${DAEMONIZE}`, { body }))));
    await job.waitForOutput(/\[runaway] nobody\n[\s\S]*\[runaway] detached/);
    assert.notEqual(await survivors(), "");
    await job.stop(signal);
    assert.equal((await job.exited).code, 0, job.output());
    assert.deepEqual([await survivors(), await taskCgroups()], ["", []]);
    assert.deepEqual(
      readdirSync("/tmp").filter((name) => name.startsWith("cgwarden-run-")),
      [],
    );
  });
}

test("a daemonizing task with its logs disabled is stopped, and not stuck in Killing", async () => {
  const body = 'kill_timeout = "1s"\nlogs { disabled = true }';
  const job = start(runCommand(jobOf("service", shellTask("quiet", DAEMONIZE, { body }))));
  await waitFor(async () => (await survivors()).trim().split("\n").length === 2, "the task and its daemon");
  await job.stop("SIGTERM");
  assert.match(job.output(), /Killed/);
  assert.deepEqual([(await job.exited).code, await survivors(), await taskCgroups()], [0, "", []]);
});

test("what a killed run leaves is reported and cleared by the next; a missing command leaves nothing", async () => {
  const job = start(runCommand(jobOf("service", shellTask("orphan", DAEMONIZE))));
  await job.waitForOutput(/detached/);
  process.kill(job.pid, "SIGKILL");
  await waitFor(() => !existsSync(`/proc/${job.pid}/fd/0`));
  const missing = 'task "t" {\ndriver = "raw_exec"\nconfig { command = "/no/such/program" }\n}';
  const { code, output } = await run(runCommand(jobOf("batch", `${NO_RETRIES}\n${missing}`)));
  assert.match(output, /warning: .*killed run.*\.orphan/);
  assert.match(output, /Driver Failure: .*\/no\/such\/program/);
  assert.deepEqual([code, await survivors(), await taskCgroups()], [1, "", []]);
});

test("--no-cgroups leaves the task in our own cgroup", async () => {
  const job = jobOf("batch", shellTask("t", "cat /proc/self/cgroup"));
  const { code, stdout, output } = await run(runCommand(job, "--no-cgroups", "--cgroup-parent", "unused"));
  assert.equal(code, 0, output);
  const seen = [...stdout.matchAll(/^\[t] (.*\n)/gm)].map(([, line]) => line).join("");
  assert.equal(seen.trim(), await sh("cat /proc/self/cgroup"));
  assert.equal(await sh("find /sys/fs/cgroup -name 'unused*'"), "");
});

test("a host that cannot enforce a limit gives exit 2 and the reason", async () => {
  const config = cgroupVersion === 1 ? "memory_high = 50\noom_kill_group = true" : "";
  const job = runCommand(jobOf("batch", shellTask("t", "echo ran", { config })));
  await sh(`chmod -R a+rX $(dirname ${job.at(-1)})`);
  const { code, output } = await run(job, cgroupVersion === 1 ? {} : { uid: 65534 });
  assert.equal(code, 2, output);
  assert.match(output, cgroupVersion === 1 ? /memory_high[\s\S]*oom_kill_group/ : /Cannot enforce limits: .*root/);
  assert.doesNotMatch(output, /\[t] ran/);
});
