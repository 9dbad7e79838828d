import { SECOND } from "./defaults.ts";
import { withPlaces } from "./problems.ts";
import { type Fields, isEmpty } from "./schema/fields.ts";

/** Names each service and check of a group or a task, and hands the service's settings down to its checks. */
export function completeServices(job: Fields, group: Fields, task?: Fields): void {
  const owner = task ?? group;
  const names = { JOB: `${job.Name}`, TASKGROUP: `${group.Name}`, TASK: task ? `${task.Name}` : "group" };
  const known = new Map(Object.entries({ ...names, BASE: Object.values(names).join("-") }));
  for (const service of (owner.Services ?? []) as Fields[]) {
    service.Name ||= [job.Name, group.Name, ...(task ? [task.Name] : [])].join("-");
    service.Name = `${service.Name}`.replace(/\$\{(\w+)\}/g, (written, name: string) => known.get(name) ?? written);
    service.AddressMode ||= "auto";
    service.OnUpdate ||= "require_healthy";
    service.Provider ||= "consul";
    service.Cluster ||= "default";
    service.TaskName ||= task?.Name ?? "";
    const weights = service.Weights as Fields | null;
    if (weights) for (const name of ["Passing", "Warning"]) weights[name] = Math.max(1, Number(weights[name]));
    for (const check of (service.Checks ?? []) as Fields[]) completeCheck(check, service, task !== undefined);
    service.CheckRestart = null;
    dropEmpty(service, ["Tags", "CanaryTags", "Checks", "Meta", "CanaryMeta", "TaggedAddresses"]);
  }
  dropEmpty(owner, ["Services"]);
}

function completeCheck(check: Fields, service: Fields, isOfTask: boolean): void {
  check.Name ||= `service: ${JSON.stringify(service.Name)} check`;
  check.OnUpdate ||= service.OnUpdate;
  if (isOfTask || !check.TaskName) check.TaskName = service.TaskName;
  for (const name of ["SuccessBeforePassing", "FailuresBeforeCritical", "FailuresBeforeWarning"])
    check[name] = Math.max(0, Number(check[name]));
  const [shared, own] = [service.CheckRestart, check.CheckRestart] as (Fields | null)[];
  if (shared || own) {
    const merged = {
      Limit: Number(own?.Limit) > 0 || !shared ? own?.Limit : shared.Limit,
      Grace: own?.Grace ?? shared?.Grace ?? SECOND,
      IgnoreWarnings: Boolean(own?.IgnoreWarnings || shared?.IgnoreWarnings),
    };
    check.CheckRestart = withPlaces(merged, ...[shared, own].filter((layer) => !!layer));
  }
  dropEmpty(check, ["Args", "Header"]);
}

function dropEmpty(object: Fields, names: readonly string[]): void {
  for (const name of names) if (isEmpty(object[name])) object[name] = null;
}
