// full: stacked
// nomad: 1.11.3
// timeout: 400
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { nomadOfflineConfig, run, tempDir, waitFor } from "@cgwarden/vm/guest";
import { ClientNode, jobFile } from "../test/cluster/client-node.ts";
import { Servers } from "../test/cluster/servers.ts";

const servers = new Servers("1.11.3");
const node = new ClientNode(servers, "stacked", { cgroups: true });

async function coresOf(job: string): Promise<string | undefined> {
  const { pid } = await waitFor(() => node.tasks(job)[0], { intervalMs: 500 });
  return /Cpus_allowed_list:\s*(\S+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
}

before(async () => {
  await servers.start({ config: 'server { heartbeat_grace = "2m" }' });
  await node.join();
});
after(() => Promise.all([node.destroy(), servers.stop()]));

test("Nomad's own client cannot start on this host", async () => {
  const flags = [`-config=${nomadOfflineConfig}`, `-data-dir=${tempDir()}`, `-servers=${servers.all[0].rpc}`];
  const { code, output } = await run([servers.program, "agent", "-client", ...flags], { timeoutMs: 90_000 });
  assert.equal(code, 1, output);
  assert.match(output, /cgroup|cpuset/);
});

test("an exec task from a server runs in a namespace of its own", async () => {
  await servers.submit(
    jobFile("walled", { type: "batch", script: "ls /proc | grep -c '^[0-9]'" }).replace("raw_exec", "exec"),
  );
  const [{ ID }] = await servers.allocations("walled", "complete", 1);
  const log = await fetch(`${servers.address}/v1/client/fs/logs/${ID}?task=work&type=stdout&plain=true`);
  assert.match(await log.text(), /^[1-5]\n$/);
});

test("a cores = 1 job is pinned to the core that the server chose, and others keep off it", async () => {
  await servers.submit(jobFile("sharer"));
  await servers.submit(jobFile("owner", { resources: "cores = 1\nmemory = 32" }));
  const [{ ID }] = await servers.allocations("owner", "running", 1);
  const { ReservedCores } = (await servers.api(`allocation/${ID}`)).AllocatedResources.Tasks.work.Cpu;
  assert.deepEqual(ReservedCores, [0]);
  assert.equal(await coresOf("owner"), "0");
  assert.equal(await coresOf("sharer"), "1-3");
});

test("an OOM kill reaches the server as oom_killed", async () => {
  const group = 'restart {\nattempts = 0\nmode = "fail"\n}\nreschedule {\nattempts = 0\n}';
  await servers.submit(jobFile("hog", { type: "batch", group, script: "exec tail /dev/zero" }));
  const [{ TaskStates }] = await servers.allocations("hog", "failed", 1);
  const { Details } = TaskStates.work.Events.find(({ Type }) => Type === "Terminated");
  assert.equal(Details.oom_killed, "true");
});
