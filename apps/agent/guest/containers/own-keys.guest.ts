// full: v2 v1
// engines
// timeout: 900
// The keys whose effect is not in the engine's description of a container.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, afterEach, test } from "node:test";
import { cgroupVersion, scratchDisk, sh, startDocker, waitFor } from "@cgwarden/vm/guest";
import { cgroupOf, coresOf, logLines, shellJob } from "../service/agent-support.ts";
import { ContainerAgent, containerJob, IDLE, IMAGE } from "./support.ts";

const engine = await startDocker();
await engine.makeImage(IMAGE);
const agent = new ContainerAgent(engine);
await agent.start();
after(() => agent.kill("SIGTERM"));
afterEach(() => agent.assertNothingLeft());

const read = (...path) => readFileSync(join(...path), "utf8").trim();

test("load takes the image from an archive in the task's folder", async () => {
  await engine.makeImage("localhost/saved:1");
  await sh("docker save -o /tmp/saved.tar localhost/saved:1 && docker rmi localhost/saved:1");
  const job = containerJob("loaded", "echo loaded", {
    type: "batch",
    config: { image: "localhost/saved:1", load: "saved.tar" },
  });
  const [copy] = shellJob("", "mkdir -p ../t/local && cp /tmp/saved.tar ../t/local").TaskGroups[0].Tasks;
  job.TaskGroups[0].Tasks.push({ ...copy, Name: "copy", Lifecycle: { Hook: "prestart" } });
  await agent.submit(job);
  assert.deepEqual(logLines(agent.dataDir, await agent.waitForStatus("loaded", "complete")), ["loaded"]);
});

test("storage_opt reaches the engine, which cannot honour it on this filesystem", async () => {
  await agent.submit(containerJob("quota", IDLE, { config: { storage_opt: [{ size: "1G" }] } }));
  await agent.waitForEvent("quota", /Driver Failure: cannot create the container: --storage-opt is supported only/);
});

test("cpuset_cpus, io_limit, memory_swap and device_rules hold for the container", async () => {
  const config = {
    cpuset_cpus: "1-2",
    memory_swap: 8,
    io_limit: [{ device: scratchDisk, read_bps: 1_000_000 }],
    device_rules: ["c 10:237 r"],
  };
  const script = `mknod /dev/a c 10 237; mknod /dev/b c 1 11; (true </dev/a) && echo allowed; (true </dev/b) || echo denied; ${IDLE}`;
  const pid = await agent.runContainer("limited", script, { config });
  assert.equal(coresOf(pid), "1-2");
  const [io, swap] =
    cgroupVersion === 2
      ? [read(dirname(cgroupOf(pid)), "io.max"), Number(read(dirname(cgroupOf(pid)), "memory.swap.max"))]
      : [
          read(cgroupOf(pid, "blkio"), "blkio.throttle.read_bps_device"),
          read(cgroupOf(pid), "memory.memsw.limit_in_bytes") - 32 * 2 ** 20,
        ];
  assert.match(io, /[ =]1000000\b/);
  assert.equal(swap, 8 * 2 ** 20);
  const allocation = await agent.allocation("limited");
  await waitFor(() => logLines(agent.dataDir, allocation).includes("denied"));
  assert.deepEqual(logLines(agent.dataDir, allocation), ["allowed", "denied"]);
});

if (cgroupVersion === 2) {
  test("memory_high is set, and oom_kill_group ends the container when one of its processes is killed", async () => {
    const pid = await agent.runContainer("high", IDLE, { config: { memory_high: 16 } });
    assert.equal(Number(read(dirname(cgroupOf(pid)), "memory.high")), 16 * 2 ** 20);
    await agent.submit(containerJob("group", `tail /dev/zero; ${IDLE}`, { config: { oom_kill_group: true } }));
    await agent.waitForEvent("group", /Exit Code: 137, OOM Killed/);
  });
}
