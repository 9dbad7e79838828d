import assert from "node:assert/strict";
import { answerOf, portOf, reach, storyOf } from "../networks/support.ts";
import { findProcesses, isUnbroken, logLines } from "../service/agent-support.ts";
import { attempt, until, violate } from "./journal.ts";
import { countedJob, DRIVERS, runsOf } from "./ledger.ts";

export const TEMPLATE = {
  EmbeddedTmpl: `{{ with nomadVar "nomad/jobs" }}{{ .value }}{{ end }}{{ range nomadService "moving" }} {{ index .Tags 0 }}{{ end }}`,
  DestPath: "local/text",
  ChangeMode: "noop",
  Splay: 5e8,
  Wait: { Min: 1e9, Max: 4e9 },
};

/** Serves the text as it was at the last signal, and counts in its log. */
const SCRIPT = `cd $NOMAD_TASK_DIR; tell() { busybox cp text index.html; }; trap tell HUP; tell
  busybox httpd -f -p 80 & i=0; while :; do i=$((i+1)); echo $i; busybox sleep 3; done`;

/** The fields of a group that is healthy once it answers on port 80. */
export const checkedGroup = (Name, tag) => ({
  Services: [
    {
      ...{ Name, Provider: "nomad", PortLabel: "http", Tags: [tag] },
      Checks: [{ Name: "up", Type: "http", Path: "/", Interval: 10e9, Timeout: 9e9 }],
    },
  ],
  Update: { MaxParallel: 1, MinHealthyTime: 1e9, HealthyDeadline: 600e9, ProgressDeadline: 900e9 },
});

export const MAPPED = { DynamicPorts: [{ Label: "http", To: 80 }] };

/** Versions differ only in what is changed in place. */
export function steadyJob(driver, version) {
  const Templates = [{ ...TEMPLATE, ChangeMode: "signal", ChangeSignal: "SIGHUP" }];
  return countedJob(`steady-${driver}`, driver, SCRIPT, {
    network: MAPPED,
    task: { Templates, Resources: { CPU: 20 + (version % 10), MemoryMB: 32 } },
    group: checkedGroup("steady", `v${version}`),
  });
}

const shellsOf = (job) => findProcesses((argv) => argv[1] === "sh" && argv[3]?.includes(`/${job};`));

/** The tasks that must live through it all. */
export async function startSteady(agent) {
  for (const driver of DRIVERS) await agent.submit(steadyJob(driver, 0));
  const tasks = [];
  for (const job of DRIVERS.map((driver) => `steady-${driver}`)) {
    const allocation = await reach(agent, job, "running");
    await until(`${job} to count`, () => runsOf(job).length > 0 && logLines(agent.dataDir, allocation).length > 0);
    tasks.push({ job, allocation, pid: Math.min(...shellsOf(job)) });
  }
  return tasks;
}

export function judgePids(tasks) {
  for (const { job, pid } of tasks) if (!shellsOf(job).includes(pid)) violate(`${job} lost its pid ${pid}`);
}

/** Once nothing changes any more. */
export async function judgeSteady(agent, tasks, text) {
  for (const { job, allocation } of tasks) {
    await attempt(job, async () => {
      const now = await agent.call(`allocation/${allocation.ID}`);
      assert.equal(`${now.ClientStatus} ${now.TaskStates.t.Restarts}`, "running 0", storyOf(now));
      await until(`the text "${text}"`, async () => {
        assert.equal(await answerOf(`127.0.0.1:${portOf(allocation, "http")}`), text);
        return true;
      });
      await until("its check to pass", async () => {
        const checks = Object.values(await agent.call(`client/allocation/${allocation.ID}/checks`));
        return checks.length === 1 && checks[0].Status === "success";
      });
      const { length } = logLines(agent.dataDir, allocation);
      await until("its log to grow", () => logLines(agent.dataDir, allocation).length > length);
      const lines = logLines(agent.dataDir, allocation);
      const at = lines.findIndex((line, index) => line !== `${index + 1}`);
      assert.ok(isUnbroken(lines), `its log breaks at line ${at + 1}: ${lines.slice(Math.max(0, at - 2), at + 4)}`);
    });
  }
  await attempt("the catalogue", async () => {
    const listed = (await agent.call("service/steady")).map(({ AllocID }) => AllocID);
    assert.deepEqual(listed.sort(), tasks.map(({ allocation }) => allocation.ID).sort());
  });
}
