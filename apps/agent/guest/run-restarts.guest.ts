// ci: v2 v1
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { cgroupVersion, sh, start, tempDir } from "@cgwarden/vm/guest";
import { jobOf, runCommand, shellTask } from "./run-jobs.ts";
import { taskCgroups } from "./service/agent-support.ts";

const restart = (attempts, interval, delay, mode) => `restart {
  attempts = ${attempts}
  interval = "${interval}"
  delay    = "${delay}"
  mode     = "${mode}"
}`;
const RESCHEDULE = 'reschedule {\nunlimited = true\ndelay = "5s"\ndelay_function = "constant"\n}\n';
const MEMORY_LIMIT =
  cgroupVersion === 2
    ? "/sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)/memory.max"
    : "/sys/fs/cgroup/memory$(grep :memory: /proc/self/cgroup | cut -d: -f3)/memory.limit_in_bytes";

const count = (text, pattern) => text.match(new RegExp(pattern, "gm"))?.length ?? 0;

test("for 30 s of restarts, rescheduling and core churn, each run has its limits and no device is lost", async () => {
  // /dev/kmsg's numbers and the loop control's: both open for anyone without a filter.
  const nodes = tempDir({});
  await sh(`cd ${nodes} && mknod -m 666 granted c 1 11 && mknod -m 666 outside c 10 237 && : <granted && : <outside`);
  const rules = 'device_rules = ["c 1:11 r"]';
  const read = "head -c1 /dev/zero >/dev/null && echo ok || echo DENIED";
  const probe = `true <${nodes}/granted || echo DENIED; true <${nodes}/outside && echo LEAKED`;
  const once = "head -c1 /dev/urandom >/dev/null || echo DENIED";
  const churn = (body) => `${RESCHEDULE}${restart(5, "30s", "0s", "fail")}${body}`;
  const job = start(
    runCommand(
      jobOf(
        "service",
        restart(5, "5s", "1s", "delay") +
          shellTask("blink", `cat ${MEMORY_LIMIT}`, { body: "resources { memory = 20 }" }),
        shellTask("plain", `while sleep 0.5; do ${read}; done`) +
          shellTask("filtered", `while sleep 0.5; do ${read}; ${probe}; done`, { config: rules }),
        `count = 3\n${churn(shellTask("once", once, { body: 'resources { memory = "10" }', config: rules }))}`,
        churn(shellTask("pinned", once, { body: "resources { cores = 1 }", config: rules })),
      ),
    ),
  );
  await job.waitForOutput(/\[blink]/);
  await setTimeout(30_000);
  await job.stop("SIGTERM");
  const output = job.output();
  const blinks = count(output, "blink: Terminated: Exit Code: 0$");
  assert.ok(blinks >= 8, output);
  assert.ok(count(output, `^\\[blink] ${20 * 2 ** 20}$`) >= blinks, output);
  assert.ok(count(output, "blink: Restarting") >= blinks - 1, output);
  assert.doesNotMatch(output, /DENIED|LEAKED|Failure|Signal: 9/);
  assert.match(output, /\[plain] ok/);
  assert.match(output, /\[filtered] .*outside: Operation not permitted/);
  assert.ok(count(output, "pinned: Received") >= 2, output);
  assert.deepEqual(await taskCgroups(), []);
});
