// nomad: 1.11.3
// How soon a changed variable is in the files of 100 tasks, and what 1,000 watching templates cost an idle agent.
import { readFileSync, readlinkSync, watch } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { cli, nomadPath } from "@cgwarden/vm/host";
import { type Agent, privateCopy, startAgent } from "../src/agents/agent.ts";
import { type Cost, costOf } from "../src/agents/cost.ts";
import { expectMarkers, jobOf, waitForSummary } from "../src/agents/workload.ts";
import { report } from "../src/index.ts";
import { median, timeMs } from "../src/measure.ts";

const [TASKS, TEMPLATES_EACH, ROUNDS] = [100, 10, 5];
const [SETTLE_MS, MEASURE_MS] = [20_000, 15_000];
/** Two ticks of the kernel's clock in that time. */
const IDLE_PERCENT = 0.14;

interface Running {
  readonly agent: Agent;
  readonly job: string;
  /** Each task's own. */
  readonly folders: readonly string[];
}

const setVariable = ({ agent, job }: Omit<Running, "folders">, value: string): Promise<string> =>
  agent.call(`var/nomad/jobs/${job}`, "PUT", { Items: { value } });

/** The texts differ, as Nomad renders equal ones of a task as one. */
async function startJob(agent: Agent, templates: number): Promise<Running> {
  const { script, appeared } = expectMarkers(TASKS);
  const Job = jobOf({ count: TASKS, script, group: { Update: { MaxParallel: 0 } } });
  const Templates = Array.from({ length: templates }, (_, index) => ({
    DestPath: `local/${index}`,
    EmbeddedTmpl: `setting${index} = {{ with nomadVar "nomad/jobs/${Job.ID}" }}{{ .value }}{{ end }}`,
    ...{ ChangeMode: "noop", Splay: 0, Wait: { Min: 0, Max: 0 } },
  }));
  for (const { Tasks } of (Job as object as { TaskGroups: { Tasks: object[] }[] }).TaskGroups)
    for (const task of Tasks) Object.assign(task, { Templates });
  if (templates > 0) await setVariable({ agent, job: Job.ID }, "first");
  await agent.call("jobs", "PUT", { Job });
  const folders = (await appeared).map((marker) => `${readlinkSync(`/proc/${marker.split("/").at(-1)}/cwd`)}/local`);
  await waitForSummary(agent, Job.ID, (counts) => counts.Running === TASKS);
  return { agent, job: Job.ID, folders };
}

async function stopJob({ agent, job }: Running): Promise<void> {
  await agent.call(`job/${job}`, "DELETE");
  await waitForSummary(agent, job, (counts) => counts.Running === 0);
}

/** From the request until the last file has the value. */
async function timeChange(running: Running, value: string): Promise<number> {
  const arrivals = running.folders.map(
    (folder) =>
      new Promise<void>((resolve) => {
        const watcher = watch(folder, (_event, name) => {
          if (name === "0" && readFileSync(`${folder}/0`, "utf8").endsWith(value)) resolve(watcher.close());
        });
      }),
  );
  await sleep(300);
  return timeMs(() => Promise.all([setVariable(running, value), ...arrivals]));
}

const agents: Agent[] = [];
try {
  agents.push(await startAgent([privateCopy(process.execPath), cli], ["--no-cgroups"], false));
  agents.push(await startAgent([privateCopy(nomadPath("1.11.3"))], [], false));
  const idleWith = async (templates: number): Promise<Cost[]> => {
    const jobs = await Promise.all(agents.map((agent) => startJob(agent, templates)));
    const costs = await Promise.all(agents.map((agent) => costOf(agent, SETTLE_MS, MEASURE_MS)));
    await Promise.all(jobs.map(stopJob));
    // Ended allocations would count towards the next job's memory.
    for (const { agent, job } of jobs)
      await agent.call(`job/${job}?purge=true`, "DELETE").then(() => agent.call("system/gc", "PUT"));
    return costs;
  };
  const [without, loaded] = [await idleWith(0), await idleWith(TEMPLATES_EACH)];
  const added = (index: number, part: keyof Cost): number =>
    Math.max(0, (loaded[index]?.[part] ?? Number.NaN) - (without[index]?.[part] ?? Number.NaN));

  const jobs = await Promise.all(agents.map((agent) => startJob(agent, 1)));
  const samples = jobs.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++)
    for (const [index, job] of jobs.entries()) samples[index]?.push(await timeChange(job, `round ${round}`));
  const [ours = 0, peer = 0] = samples.map(median);

  const watching = `${TASKS * TEMPLATES_EACH} watching templates`;
  const costs = [
    { measure: `Memory of ${watching} (PSS)`, unit: "MB", budget: 20, part: "memoryMB" as const },
    { measure: `Idle CPU of ${watching}`, unit: "% of a core", budget: IDLE_PERCENT, part: "cpuPercent" as const },
  ].map(({ part, ...row }) => ({ ...row, ours: added(0, part), peer: added(1, part) }));
  report("Nomad 1.11.3", [
    { measure: `A changed variable in ${TASKS} tasks' files`, unit: "ms", ours, peer, target: 5 },
    ...costs,
  ]);
  report(
    "The budget",
    costs.map((row) => ({ ...row, peer: row.budget, target: 1 })),
  );
} finally {
  for (const agent of agents) await agent.stop();
}
