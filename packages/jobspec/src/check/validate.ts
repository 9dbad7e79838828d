import type { Diagnostic } from "@cgwarden/hcl";
import { quote } from "@cgwarden/hcl/internal";
import type { Job, JobType, Port, TaskGroup } from "../job.ts";
import { Problems } from "../problems.ts";
import { isFields } from "../schema/fields.ts";
import { checkBatch } from "./batch.ts";
import { Patterns } from "./patterns.ts";
import { checkPlacement } from "./placement.ts";
import { checkMigrate, checkReschedule, checkRestart, checkUpdate } from "./policies.ts";
import { Reporter } from "./reporter.ts";
import { checkServices } from "./services.ts";
import { checkEnvironment, checkTask } from "./task.ts";
import { checkVolumes } from "./volumes.ts";

/** Tasks in one job, counting each group `count` times. */
const MAX_TASKS = 10_000;
const MAX_PORT = 65_535;

/** What breaks Nomad's rules for a job, or a driver's for its `config`. */
export function validateJob(job: Job): Diagnostic[] {
  const problems = new Problems();
  const reporter = new Reporter(problems, job);
  reporter.check(
    /^[^ \p{Cc}]+$/u.test(job.ID),
    job,
    "ID",
    `a job needs an ID with no spaces or control characters, not ${quote(job.ID)}.`,
  );
  reporter.check(!/^\.\.?$/.test(job.ID), job, "ID", `a job's ID cannot be ${quote(job.ID)}, which no URL can name.`);
  reporter.check(
    /^[^\0]+$/.test(job.Name) || job.Name === job.ID,
    job,
    "Name",
    "a job needs a name with no null characters.",
  );
  reporter.check(
    /^[a-zA-Z0-9-]{1,128}$/.test(job.Namespace),
    job,
    "Namespace",
    "a namespace is made of letters, digits and dashes.",
  );
  reporter.oneOf(job, "Type", "type", ["service", "batch", "system", "sysbatch"]);
  reporter.check(
    job.Priority >= 1 && job.Priority <= 100,
    job,
    "Priority",
    `priority must be from 1 to 100, not ${job.Priority}.`,
  );
  reporter.check(!job.Datacenters?.includes(""), job, "Datacenters", "a datacenter's name cannot be empty.");
  reporter.check(job.TaskGroups.length > 0, job, "TaskGroups", "a job needs at least one group.");
  reporter.distinct(job.TaskGroups, "Name", "group name");
  checkPlacement(job, job.Type, false, reporter);
  checkEnvironment(job.Meta, "meta", reporter);
  checkBatch(job, reporter);

  const patterns = new Patterns();
  patterns.check(job, reporter);
  let tasks = 0;
  for (const group of job.TaskGroups) {
    if (problems.full) break;
    const inGroup = reporter.within("group", group);
    checkGroup(group, job.Type, inGroup);
    patterns.check(group, inGroup);
    for (const task of group.Tasks) patterns.check(task, inGroup.within("task", task));
    const before = tasks;
    tasks += Math.max(0, group.Count) * group.Tasks.length;
    inGroup.check(
      tasks <= MAX_TASKS || before > MAX_TASKS,
      group,
      "Count",
      `this count makes ${tasks} tasks, over the limit of ${MAX_TASKS} in a job.`,
    );
  }
  return problems.list();
}

function checkGroup(group: TaskGroup, jobType: JobType, reporter: Reporter): void {
  reporter.check(/^\P{Cc}+$/u.test(group.Name), group, "Name", "a group needs a name with no control characters.");
  reporter.atLeast(group, "Count", "count", 0);
  reporter.check(
    jobType !== "system" || group.Count <= 1,
    group,
    "Count",
    "count cannot be more than 1 in a system job.",
  );
  reporter.atLeastTime(group, "ShutdownDelay", "shutdown_delay", 0);
  if (typeof group.MaxRunDuration === "number") {
    const fits = group.MaxRunDuration > 0 && jobType.endsWith("batch");
    reporter.check(
      fits,
      group,
      "MaxRunDuration",
      "max_run_duration must be above 0, and is only for batch and sysbatch jobs.",
    );
  }
  reporter.atLeast(group.EphemeralDisk, "SizeMB", "ephemeral_disk's size", 10);
  checkPlacement(group, jobType, false, reporter);
  checkEnvironment(group.Meta, "meta", reporter);
  checkPolicies(group, jobType, reporter);
  checkPorts(group, reporter);
  checkVolumes(group, jobType, reporter);
  checkServices(group, reporter);

  // Nomad's servers add a gateway's task.
  const isGateway = group.Services?.some(({ Connect }) => isFields(Connect) && Connect.Gateway);
  reporter.check(group.Tasks.length > 0 || isGateway, group, "Tasks", "a group needs at least one task.");
  reporter.distinct(group.Tasks, "Name", "task name");
  const second = group.Tasks.filter(({ Leader }) => Leader)[1];
  if (second) reporter.report(second, "Leader", "only one task can be the leader.");
  for (const task of group.Tasks) checkTask(task, group, jobType, reporter.within("task", task));
}

function checkPolicies(group: TaskGroup, jobType: JobType, reporter: Reporter): void {
  const check = <T extends object>(
    policy: T | null,
    name: string,
    types: readonly string[],
    rules: (policy: T, reporter: Reporter) => void,
  ): void => {
    if (policy && types.includes(jobType)) rules(policy, reporter);
    else if (policy) reporter.report(policy, undefined, `${name} is only for ${types.join(" and ")} jobs.`);
  };
  checkRestart(group.RestartPolicy, reporter);
  check(group.ReschedulePolicy, "reschedule", ["service", "batch"], checkReschedule);
  check(group.Update, "update", ["service", "system"], checkUpdate);
  check(group.Migrate, "migrate", ["service"], checkMigrate);
}

function checkPorts(group: TaskGroup, reporter: Reporter): void {
  const portsIn = ({ Networks }: Pick<TaskGroup, "Networks">): Port[] =>
    (Networks ?? []).flatMap((network) => [...(network.ReservedPorts ?? []), ...(network.DynamicPorts ?? [])]);
  const shared = portsIn(group);
  const ofTasks = group.Tasks.map(({ Resources }) => portsIn(Resources)).filter((own) => own.length > 0);
  // Two tasks may use one label, as each sees only its own.
  for (const own of [[], ...ofTasks]) reporter.distinct([...shared, ...own], "Label", "port label");
  const ports = [...shared, ...ofTasks.flat()];
  const taken = new Set<string>();
  for (const port of ports) {
    const { Label, Value, To } = port;
    reporter.check(
      /^[^=\p{Cc}]+$/u.test(Label),
      port,
      "Label",
      'a port needs a label with no "=" or control characters.',
    );
    reporter.check(
      Value >= 0 && Value <= MAX_PORT,
      port,
      "Value",
      `a static port is from 1 to ${MAX_PORT}, not ${Value}.`,
    );
    reporter.check(To >= -1 && To <= MAX_PORT, port, "To", `a port's "to" is from 1 to ${MAX_PORT}, not ${To}.`);
    const address = `${port.HostNetwork}:${Value}`;
    reporter.check(
      Value === 0 || port.IgnoreCollision || !taken.has(address),
      port,
      "Value",
      `the static port ${Value} is used twice.`,
    );
    taken.add(address);
  }
}
