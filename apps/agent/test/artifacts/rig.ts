import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { defaultAgentConfig } from "../../src/config/agent-config.ts";
import { eventually, shellJob, startTestAgent } from "../api/harness.ts";

export async function startFetcher(limits = {}) {
  const { client } = defaultAgentConfig;
  const artifact = { ...client.artifact, ...limits };
  const agent = await startTestAgent({ config: { client: { ...client, cpuTotalComputeMHz: 4000, artifact } } });
  chmodSync(agent.context.dataDir, 0o711);
  let count = 0;

  /** `before` is a script that runs first, in another task. Returns the job's name. */
  async function submit(Artifacts, { script = "true", before, group } = {}) {
    const Job = shellJob(`j${count++}`, script, { Type: "batch" });
    const [first] = Job.TaskGroups;
    Object.assign(first, { ReschedulePolicy: { Attempts: 0 }, ...group });
    Object.assign(first.Tasks[0], { Artifacts, Env: { KIND: "zip" } });
    const [early] = shellJob("", before).TaskGroups[0].Tasks;
    if (before) first.Tasks.push({ ...early, Name: "early", Lifecycle: { Hook: "prestart" } });
    await agent.json("PUT jobs", { Job });
    return Job.ID;
  }

  async function outcomeOf(job) {
    const { ID, ClientStatus, TaskStates } = await eventually(async () => {
      const [allocation] = await agent.json(`GET job/${job}/allocations`);
      expect(allocation.ClientStatus).toMatch(/complete|failed/);
      return allocation;
    });
    const folder = join(agent.context.dataDir, "alloc", ID);
    const events = TaskStates.main.Events;
    const problem = events.find(({ Type }) => Type === "Failed Artifact Download")?.DisplayMessage;
    return { status: ClientStatus, folder, local: join(folder, "main/local"), events, problem };
  }

  return { ...agent, submit, outcomeOf, fetch: async (...job) => outcomeOf(await submit(...job)) };
}
