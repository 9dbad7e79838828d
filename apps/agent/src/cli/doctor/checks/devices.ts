import type { DeviceFilter } from "../device-filters.ts";
import { type Finding, shellWord } from "../finding.ts";

const NOMAD_REMEDY =
  "Nomad 1.5 does this to running tasks whenever another allocation starts or stops: upgrade it, or run cgwarden. " +
  "Restarting the task restores its devices until then";

export function* checkDevices(task: string, directory: string, filters: readonly DeviceFilter[]): Generator<Finding> {
  for (const filter of filters) {
    const { program, summary, denies, rules } = filter;
    // A job's own rules may take a device away, though never all of them.
    if (denies.length === 0 || (program?.ours && rules?.length !== 0)) continue;
    const source = program
      ? `device program ${program.id}${program.inherited ? " of an ancestor" : ""}`
      : "devices.list";
    yield {
      id: "devices-denied",
      severity: "problem",
      subject: directory,
      message: `${task} cannot open ${denies.join(", ")}: ${source} ${summary}`,
      remedy: remedyFor(filter, directory),
    };
  }
  // systemd names its programs sd_*, and runtimes leave those alone.
  const strangers = filters.flatMap(({ program }) =>
    program && !program.ours && !program.inherited && !program.name.startsWith("sd_") ? [program.id] : [],
  );
  if (strangers.length < 2) return;
  yield {
    id: "stacked-device-programs",
    severity: "warning",
    subject: directory,
    message: `${task} has device programs ${strangers.join(", ")}, which must all allow an access; old runtimes fail on that with "more than one filter attached"`,
    remedy: "restart the task, and make sure that only one program manages its cgroup",
  };
}

function remedyFor({ program, rules }: DeviceFilter, directory: string): string {
  if (!program)
    return `restart the task, or allow each device again: echo 'c 1:3 rwm' > ${shellWord(`${directory}/devices.allow`)}`;
  if (program.inherited)
    return "loosen DevicePolicy= or DeviceAllow= of the enclosing unit; bpftool cgroup tree shows which it is";
  if (program.ours) return "give the group some device rules, as an empty list denies all";
  // The runc library that Nomad embeds leaves its programs unnamed.
  if (program.name === "" && rules?.length === 0) return NOMAD_REMEDY;
  return `if nothing should restrict it: bpftool cgroup detach ${shellWord(directory)} device id ${program.id}`;
}
