// ci: v2
// full: v1 v2@6.12
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { cgroupVersion, cli, run, waitFor } from "@cgwarden/vm/guest";
import { Agent, cgroupOf, idle, pidsOf, shellJob } from "../service/agent-support.ts";

const agent = new Agent();
let id = "";

before(async () => {
  await agent.start();
  const script = `dd if=/dev/zero of=/dev/null bs=100M count=1; (while :; do :; done) & ${idle("busy")}`;
  const config = { pids_limit: 20, cpu_hard_limit: true };
  await agent.submit(shellJob("busy", script, { config, resources: { CPU: 400 } }));
  await agent.waitForEvent("busy", /Out Of Memory/);
  id = (await agent.waitForStatus("busy", "running")).ID;
  await waitFor(() => pidsOf("busy")[0]);
});
after(() => agent.finish());

test("alloc status shows the cgroup, the kernel's limits and a child's OOM kill", async () => {
  const { output } = await run([cli, "alloc", "status", id]);
  assert.ok(output.includes(`= ${cgroupOf(pidsOf("busy")[0] ?? 0)}\n`), output);
  assert.match(output, /OOM kills += 1\n.*CPU quota += 0\.\d+ CPUs.*Memory max += 32 MiB.*Pids max += 20\n/s);
  assert.match(output, /Out Of Memory .*limit 32 MiB, peak 3\d/);
});

test("top shows throttling, memory against its limit, pids and OOM kills", async () => {
  const { output } = await run([cli, "top"]);
  const [headings = [], values = []] = output.split("\n").map((line) => line.split(/ +/));
  const row = Object.fromEntries(headings.map((heading, place) => [heading, values[place]]));
  assert.deepEqual(
    [row["JOB/TASK"], row.LIMIT, row.PEAK, row.PIDS, row.OOM],
    ["busy/t", "32M", "32M", "2", "1"],
    output,
  );
  assert.ok(Number(row["THR%"]) > 0 && Number(row["CPU%"]) > 0, output);
});

test("metrics carry the same", async () => {
  const Authorization = `Bearer ${readFileSync(join(agent.dataDir, "client/metrics.token"), "utf8").trim()}`;
  const text = await (
    await fetch("http://127.0.0.1:4646/v1/metrics?format=prometheus", { headers: { Authorization } })
  ).text();
  const value = (name: string): number =>
    Number(new RegExp(`^${name}\\{alloc_id="${id}".*\\} (.*)$`, "m").exec(text)?.[1]);
  assert.equal(value("nomad_client_allocs_oom_killed"), 1);
  assert.equal(value("cgwarden_task_pids"), 2);
  const names = ["memory_max_usage", "memory_usage", "cpu_throttled_periods"].map(
    (name) => `nomad_client_allocs_${name}`,
  );
  if (cgroupVersion === 2) names.push("cgwarden_task_pressure_stalled_seconds_total");
  for (const name of names) assert.ok(value(name) > 0, `${name}\n${text}`);
});
