import { constants } from "node:os";
import { posix } from "node:path";
import { quote, suggest } from "@cgwarden/hcl/internal";
import { checkDriverConfig, isSupportedDriver } from "../driver/read.ts";
import type { JobType, Resources, StringMap, Task, TaskGroup, Template } from "../job.ts";
import { checkArtifacts } from "./artifacts.ts";
import { checkPlacement } from "./placement.ts";
import { formatDuration, type Reporter } from "./reporter.ts";

// The name goes into a cgroup's and a log file's, beside an allocation ID, and Linux allows 255 bytes.
const MAX_NAME_BYTES = 200;
// Bytes must stay exact in a JavaScript number.
const MAX_MEMORY_MB = 2 ** 32;

export function checkTask(task: Task, group: TaskGroup, jobType: JobType, reporter: Reporter): void {
  const problem = nameProblem(task.Name);
  if (problem) reporter.report(task, "Name", `a task's name is also its folder's, so it ${problem}.`);
  reporter.check(task.Driver, task, "Driver", 'a task needs a driver, such as driver = "raw_exec".');
  reporter.check(!/\p{Cc}/u.test(task.User), task, "User", "user cannot hold control characters.");
  if (isSupportedDriver(task.Driver)) checkDriverConfig(task, reporter);
  checkStopping(task, group, jobType, reporter);
  checkResources(task.Resources, reporter);
  checkPlacement(task, jobType, true, reporter);
  checkEnvironment(task.Env, "env", reporter);
  checkEnvironment(task.Meta, "meta", reporter);
  if (task.Lifecycle) reporter.oneOf(task.Lifecycle, "Hook", "hook", ["prestart", "poststart", "poststop"]);
  if (task.RestartPolicy.Mode !== group.RestartPolicy.Mode)
    reporter.oneOf(task.RestartPolicy, "Mode", "restart mode", ["fail", "delay"]);

  const logs = task.LogConfig;
  reporter.atLeast(logs, "MaxFiles", "max_files", 1);
  reporter.atLeast(logs, "MaxFileSizeMB", "max_file_size", 1);
  const [logsMB, diskMB] = [logs.MaxFiles * logs.MaxFileSizeMB, group.EphemeralDisk.SizeMB];
  reporter.check(
    logsMB < diskMB,
    logs,
    undefined,
    `logs may take ${logsMB} MB, which must be less than ephemeral_disk's size (${diskMB} MB).`,
  );

  for (const template of task.Templates ?? []) checkTemplate(template, reporter);
  reporter.distinct(task.Templates ?? [], "DestPath", "template destination");
  checkArtifacts(task, reporter);
}

function nameProblem(name: string): string | undefined {
  if (name === "") return "cannot be empty";
  if (name === "." || name === ".." || name === "alloc") return `cannot be ${quote(name)}`;
  if (/[/\\]/.test(name)) return "cannot hold a slash";
  if (/[\p{Cc}\p{Cs}]/u.test(name)) return "cannot hold a line break or another control character";
  return Buffer.byteLength(name) > MAX_NAME_BYTES ? `cannot be longer than ${MAX_NAME_BYTES} bytes` : undefined;
}

function checkStopping(task: Task, group: TaskGroup, jobType: JobType, reporter: Reporter): void {
  const { KillSignal, KillTimeout } = task;
  if (KillSignal && !Object.hasOwn(constants.signals, KillSignal)) {
    const advice = suggest(KillSignal.replace(/^(sig)?/i, "SIG"), Object.keys(constants.signals));
    reporter.report(task, "KillSignal", `kill_signal ${quote(KillSignal)} is not a signal's name.${advice}`);
  }
  reporter.atLeastTime(task, "KillTimeout", "kill_timeout", 0);
  reporter.atLeastTime(task, "ShutdownDelay", "shutdown_delay", 0);
  const deadline = jobType === "service" ? group.Update?.ProgressDeadline : undefined;
  if (deadline && KillTimeout > deadline) {
    reporter.report(
      task,
      "KillTimeout",
      `kill_timeout must not be longer than progress_deadline (${formatDuration(deadline)}).`,
    );
  }
}

function checkResources(resources: Resources, reporter: Reporter): void {
  const { CPU, Cores, MemoryMB, MemoryMaxMB, SecretsMB = 0 } = resources;
  reporter.check(!(CPU > 0 && Cores > 0), resources, "Cores", "a task asks for cpu or for cores, not both.");
  reporter.atLeast(resources, "CPU", "cpu", Cores === 0 ? 1 : 0);
  reporter.atLeast(resources, "Cores", "cores", 0);
  reporter.atLeast(resources, "MemoryMB", "memory", 10);
  if (resources.NUMA?.Affinity) {
    const { NUMA } = resources;
    reporter.oneOf(NUMA, "Affinity", "numa's affinity", ["none", "prefer", "require"]);
    reporter.check(NUMA.Affinity === "none" || Cores > 0, NUMA, "Affinity", "numa needs the task to ask for cores.");
  }
  reporter.atLeast(resources, "SecretsMB", "secrets", 0);
  for (const field of ["MemoryMB", "MemoryMaxMB"] as const) {
    reporter.check(
      resources[field] <= MAX_MEMORY_MB,
      resources,
      field,
      `memory is in MB, and at most ${MAX_MEMORY_MB}.`,
    );
  }
  const maxFits = MemoryMaxMB === 0 || MemoryMaxMB === -1 || MemoryMaxMB >= MemoryMB;
  reporter.check(
    maxFits,
    resources,
    "MemoryMaxMB",
    `memory_max (${MemoryMaxMB}) must be at least memory (${MemoryMB}), or -1 for no limit.`,
  );
  reporter.check(
    SecretsMB === 0 || SecretsMB <= MemoryMB,
    resources,
    "SecretsMB",
    "secrets must not be more than memory.",
  );
}

export function checkEnvironment(map: StringMap, blockName: "env" | "meta", reporter: Reporter): void {
  for (const [key, value] of Object.entries(map ?? {})) {
    const valid = !`${key}${value}`.includes("\0") && (blockName === "meta" || /^[^=]+$/.test(key));
    if (map && !valid)
      reporter.report(
        map,
        key,
        `${blockName} ${quote(key)} cannot be an environment variable: it needs a name with no "=", and no null characters.`,
      );
  }
}

function checkTemplate(template: Template, reporter: Reporter): void {
  const { DestPath, Perms, ChangeMode } = template;
  reporter.check(template.EmbeddedTmpl || template.SourcePath, template, "EmbeddedTmpl", "a template needs data.");
  reporter.check(DestPath && !DestPath.includes("\0"), template, "DestPath", "a template needs a destination.");
  const escapes = `${posix.join("task", DestPath)}/`.startsWith("../");
  reporter.check(
    !escapes,
    template,
    "DestPath",
    `the destination ${quote(DestPath)} is outside the allocation's folder.`,
  );
  reporter.check(
    /^0*[0-7]{0,4}$/.test(Perms),
    template,
    "Perms",
    `perms must be octal, such as "0644", not ${quote(Perms)}.`,
  );
  reporter.oneOf(template, "ChangeMode", "change_mode", ["noop", "restart", "signal", "script"]);
  reporter.atLeastTime(template, "Splay", "splay", 0);
  const { ChangeScript, Wait } = template;
  if (ChangeMode === "script")
    reporter.check(
      ChangeScript?.Command,
      template,
      "ChangeMode",
      'change_mode "script" needs a change_script with a command.',
    );
  if (Wait && Wait.Min !== null && Wait.Max !== null)
    reporter.check(!(Wait.Min > Wait.Max), Wait, "Min", "wait's min must not be more than its max.");
  if (ChangeMode !== "signal") return;
  reporter.check(template.ChangeSignal, template, "ChangeSignal", 'change_mode "signal" needs change_signal.');
  reporter.check(!template.Envvars, template, "ChangeMode", 'change_mode cannot be "signal" with env = true.');
}
