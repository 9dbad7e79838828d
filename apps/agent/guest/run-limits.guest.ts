// ci: v2 v1
import assert from "node:assert/strict";
import { basename } from "node:path";
import { test } from "node:test";
import { cgroupVersion, run, sh, start, tempDir } from "@cgwarden/vm/guest";
import { jobOf, NO_RETRIES, runCommand, shellTask } from "./run-jobs.ts";
import { taskCgroups } from "./service/agent-support.ts";

const own = (controller, file) =>
  cgroupVersion === 2
    ? `/sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)/${file}`
    : `/sys/fs/cgroup/${controller}$(grep -E '[:,]${controller}[:,]' /proc/self/cgroup | cut -d: -f3)/${file}`;
const hog = (megabytes) => `dd if=/dev/zero of=/dev/null bs=${megabytes}M count=1 2>/dev/null`;

test("each extra limit bites", async (t) => {
  const image = `${tempDir({})}/disk`;
  const disk = (await sh(`truncate -s 16M ${image} && losetup --find --show ${image}`)).trim();
  t.after(() => sh(`losetup -d ${disk}`));
  const timedWrite = `a=$(date +%s); /usr/bin/dd if=/dev/zero of=${disk} bs=64k count=32 oflag=direct status=none; echo took $(($(date +%s) - a))`;
  const stat = own("cpu", "cpu.stat");
  const small = "resources { memory = 24 }";
  const tasks = [
    shellTask("forks", "for i in 1 2 3 4 5 6; do sleep 9 & done", { config: "pids_limit = 3" }),
    shellTask("spins", `timeout 2 sh -c 'while :; do :; done'; grep nr_throttled ${stat}`, {
      body: "resources { cpu = 300 }",
      config: "cpu_hard_limit = true\ncpu_cfs_period = 50000",
    }),
    shellTask("writes", timedWrite, { config: `io_limit {\ndevice = "${disk}"\nwrite_bps = 524288\n}` }),
    shellTask("named", `cat ${own("blkio", cgroupVersion === 2 ? "io.max" : "blkio.throttle.read_bps_device")}`, {
      body: `template {\ndestination = "e"\ndata = "DISK=${disk}"\nenv = true\n}`,
      config: 'io_limit {\ndevice = "${DISK}"\nread_bps = 4096\n}',
    }),
    shellTask("parent", `${hog(100)}; sleep 1; echo alive`, { body: small }),
    shellTask("bursts", `${hog(40)} && echo fitted`, { body: "resources {\nmemory = 16\nmemory_max = 96\n}" }),
    shellTask("boundless", `${hog(40)} && echo fitted`, { body: "resources {\nmemory = 16\nmemory_max = -1\n}" }),
    shellTask("placed", "pwd; cat /proc/self/oom_score_adj", { config: 'work_dir = "/usr"\noom_score_adj = 321' }),
  ];
  const v2Tasks = [
    shellTask("together", `${hog(100)}; sleep 1; echo alive`, { body: small, config: "oom_kill_group = true" }),
    shellTask("slowed", `${hog(9)}; grep high ${own("memory", "memory.events")}`, { config: "memory_high = 9" }),
  ];
  const groups = [...tasks, ...(cgroupVersion === 2 ? v2Tasks : [])].map((task) => NO_RETRIES + task);
  const { output } = await run(runCommand(jobOf("batch", ...groups)));
  assert.match(output, /\[forks] .*(can't|Cannot) fork/);
  assert.match(output, /\[spins] nr_throttled [1-9]/);
  assert.ok(Number(/\[writes] took (\d+)/.exec(output)?.[1]) >= 3, output);
  assert.match(output, /\[named] 7:\d+ (rbps=)?4096/);
  assert.match(output, /parent: Out Of Memory/);
  assert.match(output, /\[parent] alive/);
  assert.match(output, /\[bursts] fitted/);
  assert.match(output, /\[boundless] fitted/);
  assert.match(output, /\[placed] \/usr\n[\s\S]*\[placed] 321\n/);
  if (cgroupVersion === 1) return;
  assert.match(output, /together: Terminated: .*OOM Killed/);
  assert.doesNotMatch(output, /\[together] alive/);
  assert.match(output, /\[slowed] high [1-9]/);
});

test("two runs at once never share a reserved core or remove each other's cgroups", async () => {
  const script = "grep Cpus_allowed_list /proc/self/status; exec sleep 600";
  const job = jobOf("service", shellTask("t", script, { body: "resources { cores = 1 }" }));
  const runs = [start(runCommand(job)), start(runCommand(job))];
  for (const each of runs) await each.waitForOutput(/Cpus_allowed_list:\s*\d+\n/);
  const [first, second] = runs.map((each) => /Cpus_allowed_list:\s*(\d+)\n/.exec(each.output())[1]);
  assert.notEqual(first, second);
  assert.equal(new Set((await taskCgroups()).map((path) => basename(path))).size, 2);
  await runs[0].stop("SIGINT");
  assert.equal(new Set((await taskCgroups()).map((path) => basename(path))).size, 1);
  assert.doesNotMatch(runs[1].output(), /Terminated/);
  await runs[1].stop("SIGINT");
  assert.deepEqual(await taskCgroups(), []);
});
