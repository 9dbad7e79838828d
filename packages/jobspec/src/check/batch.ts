import { posix } from "node:path";
import { quote } from "@cgwarden/hcl/internal";
import { actionsOf, cronsOf, type Periodic, parameterizedOf, payloadFileOf, periodicOf } from "../batch.ts";
import type { Job, Task } from "../job.ts";
import type { Reporter } from "./reporter.ts";

const MAX_CRONS = 100;

/** Nomad's rules for `periodic`, `parameterized`, `dispatch_payload` and `action`, but for the grammar of a cron. */
export function checkBatch(job: Job, reporter: Reporter): void {
  const [periodic, parameterized] = [periodicOf(job), parameterizedOf(job)];
  for (const [name, block] of Object.entries({ periodic, parameterized })) {
    if (block && !job.Type.endsWith("batch"))
      reporter.report(block, undefined, `${name} is only for batch and sysbatch jobs. Add type = "batch".`);
  }
  if (periodic?.Enabled) checkPeriodic(periodic, reporter);
  if (parameterized) {
    reporter.oneOf(parameterized, "Payload", "payload", ["optional", "required", "forbidden"]);
    const required = new Set(parameterized.MetaRequired);
    for (const key of parameterized.MetaOptional ?? []) {
      if (required.has(key))
        reporter.report(parameterized, "MetaOptional", `${quote(key)} is in both meta_required and meta_optional.`);
    }
  }
  for (const group of job.TaskGroups) {
    for (const task of group.Tasks) checkTask(task, reporter.within("group", group).within("task", task));
  }
}

function checkPeriodic(periodic: Periodic, reporter: Reporter): void {
  const { length } = cronsOf(periodic);
  reporter.check(length > 0, periodic, undefined, 'periodic needs a schedule, such as crons = ["@daily"].');
  reporter.check(!periodic.Spec || !periodic.Specs?.length, periodic, "Spec", "give cron or crons, not both.");
  reporter.check(
    length <= MAX_CRONS,
    periodic,
    "Specs",
    `crons has ${length} entries, over the limit of ${MAX_CRONS}.`,
  );
  reporter.oneOf(periodic, "SpecType", "periodic's SpecType", ["cron"]);
}

function checkTask(task: Task, reporter: Reporter): void {
  if (task.DispatchPayload) {
    const file = payloadFileOf(task);
    const isInside = !/^\.\.?(\/|$)/.test(posix.join("task/local", file));
    const message = `dispatch_payload's file must name a file inside the allocation's folder, not ${quote(file)}.`;
    reporter.check(isInside && !/(^|\/)\.{0,2}$|\0/.test(file), task.DispatchPayload, "File", message);
  }
  reporter.distinct(actionsOf(task), "Name", "action name");
  for (const action of actionsOf(task)) {
    const message = `an action needs a name of at most 128 characters with no spaces, not ${quote(action.Name)}.`;
    reporter.check(/^[^\0\s]{1,128}$/u.test(action.Name), action, "Name", message);
    reporter.check(action.Command, action, "Command", `the action ${quote(action.Name)} needs a command.`);
  }
}
