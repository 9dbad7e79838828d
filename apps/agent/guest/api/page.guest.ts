// full: v2 v1
// numa-nodes: 2
// timeout: 600
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { chartsOf, explain, type History, marksOf } from "@cgwarden/ui/figures";
import { cgroupVersion, waitFor } from "@cgwarden/vm/guest";
import { Agent, cgroupOf, pidsOf, shellJob } from "../service/agent-support.ts";

type State = Parameters<typeof explain>[1];

const MIB = 2 ** 20;
const agent = new Agent();
const patiently = { timeoutMs: 120_000, intervalMs: 2000 };

before(() => agent.start({ client: "cpu_total_compute = 4000" }));
after(() => agent.finish());

/** All that the page reads for a task. */
async function read(id: string) {
  const allocation = await agent.call<{ TaskStates: { t: State } }>(`allocation/${id}`);
  const history = await agent.call<History>(`cgwarden/allocation/${id}/history?task=t`);
  const line = (title: string, label: string): number[] => {
    const chart = chartsOf(history).find((one) => one.title.startsWith(title));
    return chart?.lines.find((one) => one.label === label)?.values.filter((value) => value !== null) ?? [];
  };
  return { allocation, history, line, state: allocation.TaskStates.t };
}

/** The browser's tests and the README's picture replay these lines: see apps/ui/test/recorded.ts. */
function record(name: string, { allocation, history }: Awaited<ReturnType<typeof read>>): void {
  console.log(`recorded ${name} ${JSON.stringify({ allocation, history })}`);
}

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

test("a task with a quarter of a core is said to be held back, for as long as the kernel counted", async () => {
  const script = "exec -a task-encoder /bin/bash -c 'while :; do :; done'";
  await agent.submit(shellJob("encoder", script, { resources: { CPU: 250 }, config: { cpu_hard_limit: true } }));
  const { ID } = await agent.waitForStatus("encoder", "running");
  const stat = join(cgroupOf(await waitFor(() => pidsOf("encoder")[0]), "cpu"), "cpu.stat");
  const throttledMs = (): number =>
    Number(/throttled_(?:usec|time) (\d+)/.exec(readFileSync(stat, "utf8"))?.[1]) / (cgroupVersion === 2 ? 1e3 : 1e6);
  await read(ID);
  const [from, fromMs] = [throttledMs(), performance.now()];
  await waitFor(async () => (await read(ID)).history.points.length > 58, patiently);
  const view = await read(ID);
  const counted = (100 * (throttledMs() - from)) / (performance.now() - fromMs);

  const { sentence = "" } = explain(view.history, view.state) ?? {};
  const said = Number(/^Held back by its CPU limit for (\d+)% of the last minute\.$/.exec(sentence)?.[1]);
  assert.ok(said > 40 && Math.abs(said - counted) < 5, `"${sentence}", and the kernel counted ${counted}%`);
  assert.ok(Math.abs(mean(view.line("Throttled", "held back")) - counted) < 5);
  assert.deepEqual([...new Set(view.line("CPU", "limit"))], [25]);
  assert.ok(Math.abs(mean(view.line("CPU", "used")) - 25) < 5, `${view.line("CPU", "used")}`);
  assert.deepEqual(marksOf(view.state), []);
  record("throttled", view);
  await agent.stop("encoder");
});

test("a task that outgrows its memory climbs to the limit, where the kill and the restart are marked", async () => {
  const script = "exec /bin/bash -c 'exec tail < <(while sleep 1; do head -c 2M /dev/zero; done)'";
  await agent.submit(shellJob("cache", script, { restarts: 1 }));
  const { ID } = await agent.waitForStatus("cache", "running");
  await waitFor(async () => (await read(ID)).state?.Failed, patiently);
  const view = await read(ID);

  assert.match(
    explain(view.history, view.state)?.sentence ?? "",
    /^Killed for lack of memory .* ago, at its limit of 32 MiB\.$/,
  );
  assert.deepEqual([...new Set(view.line("Memory", "limit"))], [32 * MIB]);
  const used = view.line("Memory", "used");
  assert.ok(Math.min(...used) < 12 * MIB && Math.max(...used) > 24 * MIB && Math.max(...used) <= 32 * MIB, `${used}`);
  const marks = marksOf(view.state);
  assert.deepEqual(
    marks.map(({ kind }) => kind),
    ["OOM kill", "restart", "OOM kill"],
  );
  const beforeKill = view.history.points.filter(({ atMs }) => atMs < (marks[0]?.seconds ?? 0) * 1000).slice(-3);
  assert.ok(beforeKill.some(({ memoryBytes = 0 }) => memoryBytes > 24 * MIB));
  record("killed", view);
});

test("the map of cores has each one's NUMA node and owner, and doctor finds the node healthy", async () => {
  await agent.runIdle("pinned", { resources: { Cores: 1 } });
  const { cores, memory } = await agent.call<{
    cores: { id: number; numaNode: number; reservedBy?: { job: string } }[];
    memory: { promisedBytes: number };
  }>("cgwarden/node");
  assert.deepEqual(cores.map(({ numaNode }) => numaNode).sort(), [0, 0, 1, 1]);
  const allowed = /Cpus_allowed_list:\s*(\d+)$/m.exec(readFileSync(`/proc/${pidsOf("pinned")[0]}/status`, "utf8"))?.[1];
  const owned = cores.flatMap(({ id, reservedBy }) => (reservedBy ? `${id} ${reservedBy.job}` : []));
  assert.deepEqual(owned, [`${allowed} pinned`]);
  assert.equal(memory.promisedBytes, 32 * MIB);
  assert.equal((await agent.call<{ healthy: boolean }>("cgwarden/doctor")).healthy, true);
});
