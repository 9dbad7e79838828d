import type { Action } from "@cgwarden/jobspec/internal";
import { UserError } from "../../model/errors.ts";
import type { AllocationStub } from "../../wire/allocation.ts";
import { CommandFailure } from "../shared/failure.ts";
import { printable } from "../shared/terminal.ts";
import { type ExecOptions, runInTask } from "./alloc-exec.ts";
import { ApiClient } from "./api-client.ts";
import { bestAllocation, findJob, findJobToChange, type JobAddress, onlyMatch } from "./find.ts";
import { printJson, printTable } from "./print.ts";

interface ActionOptions extends Omit<ExecOptions, "job"> {
  readonly job: string;
  readonly group?: string;
  readonly alloc?: string;
  readonly json?: boolean;
}

interface JobAction extends Action {
  readonly TaskName: string;
  readonly TaskGroupName: string;
}

export async function listActions(options: ActionOptions): Promise<void> {
  const api = new ApiClient(options);
  const actions = await actionsOf(api, await findJob(api, options.job), options.group, options.task);
  if (options.json) return printJson(actions);
  const rows = actions.map((each) => [
    each.Name,
    each.TaskGroupName,
    each.TaskName,
    [each.Command, ...(each.Args ?? [])].join(" "),
  ]);
  printTable(["Name", "Group", "Task", "Command"], rows, "No actions");
}

/** Returns the action's exit status. */
export async function runAction(name: string, options: ActionOptions): Promise<number> {
  const api = new ApiClient(options);
  const job = await findJobToChange(api, options.job);
  const allocations = await api.get<AllocationStub[]>(`${job.path}/allocations`, job.scope);
  const named = options.alloc === undefined ? undefined : onlyMatch("allocation", options.alloc, allocations);
  const actions = await actionsOf(api, job, named?.TaskGroup ?? options.group, options.task);
  const [action, ...others] = actions.filter(({ Name }) => Name === name);
  if (!action) {
    const names = [...new Set(actions.map(({ Name }) => Name))].join(", ") || "none";
    throw new UserError(printable(`There is no action "${name}". There is: ${names}`));
  }
  if (others.length > 0) {
    const places = [action, ...others].map(
      ({ TaskGroupName, TaskName }) => `--group ${TaskGroupName} --task ${TaskName}`,
    );
    throw new UserError(
      [`Several tasks have the action "${name}". Choose one:`, ...places].map(printable).join("\n  "),
    );
  }
  const allocation =
    named ??
    bestAllocation(
      allocations.filter(
        ({ TaskGroup, ClientStatus }) => TaskGroup === action.TaskGroupName && ClientStatus === "running",
      ),
    );
  if (!allocation)
    throw new CommandFailure(printable(`The group "${action.TaskGroupName}" has no running allocation.`));
  const parameters = { ...job.scope, action: name, allocID: allocation.ID, task: action.TaskName };
  return runInTask(api, `${job.path}/action`, parameters, options);
}

async function actionsOf(api: ApiClient, job: JobAddress, group?: string, task?: string): Promise<JobAction[]> {
  const actions = (await api.get<JobAction[] | null>(`${job.path}/actions`, job.scope)) ?? [];
  return actions.filter(
    (each) => each.TaskGroupName === (group ?? each.TaskGroupName) && each.TaskName === (task ?? each.TaskName),
  );
}
