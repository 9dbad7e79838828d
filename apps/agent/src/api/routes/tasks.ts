import { boolean, nullish, object, string } from "valibot";
import { AccessError } from "../../model/access-error.ts";
import { toWireAllocationStats } from "../../wire/allocation-stats.ts";
import { type TaskReport, taskReports } from "../../wire/task-report.ts";
import { findTask } from "../../wire/tasks.ts";
import type { Call, Route } from "../route.ts";
import { findRunning } from "./lookup.ts";

const Signal = object({ Task: nullish(string()), Signal: nullish(string()) });
const Restart = object({ TaskName: nullish(string()), AllTasks: nullish(boolean(), false) });

/** Served by `upgrade`. */
export const execRoute: Route = {
  method: "GET",
  path: "client/allocation/:id/exec",
  handle() {
    throw new AccessError(400, "This route needs a WebSocket");
  },
};

export const taskRoutes: readonly Route[] = [
  execRoute,
  { method: "GET", path: "client/allocation/:id/stats", handle: stats },
  { method: "GET", path: "client/allocation/:id/checks", handle: checks },
  { method: "GET", path: "allocation/:id/checks", handle: checks },
  { method: "PUT", path: "client/allocation/:id/signal", handle: signal },
  { method: "PUT", path: "client/allocation/:id/restart", handle: restart },
  { method: "GET", path: "cgwarden/tasks", handle: reportLiveTasks },
  { method: "GET", path: "cgwarden/allocation/:id/tasks", handle: reportWithCgroups },
];

async function stats(call: Call): Promise<object> {
  const running = findRunning(call);
  const task = call.query.text("task");
  if (task) findTask(running.allocation, task);
  return toWireAllocationStats(await call.agent.usage.read(running), call.agent.mhzPerCore, task);
}

function checks(call: Call): object {
  return Object.fromEntries(
    findRunning(call)
      .checks()
      .map((result) => [result.ID, result]),
  );
}

async function signal(call: Call): Promise<object> {
  const body = await call.body(Signal);
  await findRunning(call).signal(body.Signal ?? "", body.Task || undefined);
  return { Index: 0 };
}

async function restart(call: Call): Promise<object> {
  const body = await call.body(Restart);
  await findRunning(call).restart({ task: body.TaskName || undefined, allTasks: body.AllTasks });
  return { Index: 0 };
}

async function reportLiveTasks({ agent }: Call): Promise<TaskReport[]> {
  const live = agent.runner.list().filter(({ state }) => ["pending", "running"].includes(state.ClientStatus));
  return [...(await agent.usage.readAll(live))].flatMap(([running, usage]) => taskReports(running, usage, agent.ooms));
}

async function reportWithCgroups(call: Call): Promise<TaskReport[]> {
  const running = findRunning(call);
  const reports = taskReports(running, await call.agent.usage.read(running), call.agent.ooms);
  return Promise.all(reports.map(async (report) => ({ ...report, cgroup: await running.cgroup(report.task) })));
}
