import { quote, suggest } from "@cgwarden/hcl/internal";
import { Reporter } from "../check/reporter.ts";
import type { Task } from "../job.ts";
import { Problems, placeOf, setPlace } from "../problems.ts";
import { interpolateSetting } from "../runtime/interpolate.ts";
import { parseCapability } from "./capabilities.ts";
import { LIMIT_SETTINGS, readLimitSettings, withoutAbsent } from "./limits.ts";
import { Settings } from "./settings.ts";
import type { DriverConfig, IsolationMode } from "./types.ts";

type DriverTask = Pick<Task, "Name" | "Driver" | "Config">;

export const DRIVERS = ["raw_exec", "exec"] as const;
/** `findUnsupported` refuses these of `raw_exec`, unless the caller's features name them. */
export const OPTIONAL_SETTINGS = ["cgroup_v1_override", "cgroup_v2_override", "denied_envvars"];

const COMMON = ["command", "args", "work_dir", ...LIMIT_SETTINGS];
const SETTINGS = {
  raw_exec: [...COMMON, "oom_score_adj", ...OPTIONAL_SETTINGS],
  exec: [...COMMON, "cap_add", "cap_drop", "pid_mode", "ipc_mode"],
};

export function isSupportedDriver(name: string): name is DriverConfig["driver"] {
  return DRIVERS.some((driver) => driver === name);
}

/**
 * Checks and types a task's `config`, and throws `JobError` if it is wrong. At run time, pass `fill`: it is given each
 * `${name}` in the settings, and returns the text to put there.
 */
export function readDriverConfig(task: DriverTask, fill?: (text: string) => string): DriverConfig {
  const problems = new Problems();
  const reporter = new Reporter(problems, task).within("task", task);
  reporter.oneOf(task, "Driver", "the driver", DRIVERS);
  problems.throwIfAny();
  const config = checkDriverConfig(task, reporter, fill);
  problems.throwIfAny();
  return config;
}

export function checkDriverConfig(task: DriverTask, reporter: Reporter, fill?: (text: string) => string): DriverConfig {
  const driver = task.Driver === "exec" ? "exec" : "raw_exec";
  const block = task.Config ?? {};
  const settings = settingsOf(task, reporter, fill);
  settings.allowOnly(SETTINGS[driver], `the config of ${driver}`);
  const command = settings.text("command");
  // A misspelt one has been reported already.
  const isMisspelt = Object.keys(block).some((name) => name !== "command" && suggest(name, ["command"]));
  if (command === "" || !(settings.has("command") || isMisspelt)) settings.refuse("command", "is required");
  const args = settings.texts("args") ?? [];
  const call = fill ? undefined : args.find((text) => /(?<!\$)\$\{\s*[a-z]+\(/.test(text));
  if (call) settings.refuse("args", `cannot call functions at run time, as ${quote(call)} does`);
  const isAbsolute = (path: string): boolean => path.startsWith("/") || (!fill && path.startsWith("${"));
  const workDir = settings.text("work_dir") || undefined;
  if (workDir && !isAbsolute(workDir)) settings.refuse("work_dir", `must be an absolute path, not ${quote(workDir)}`);

  const config: DriverConfig = {
    driver,
    command: command ?? "",
    args,
    workDir,
    oomScoreAdj: settings.integer("oom_score_adj", 0, 1000),
    deniedEnvvars: settings.texts("denied_envvars"),
    ...readCgroupOverride(settings),
    capAdd: readCapabilities(settings, "cap_add"),
    capDrop: readCapabilities(settings, "cap_drop"),
    pidMode: isolationMode(settings, "pid_mode"),
    ipcMode: isolationMode(settings, "ipc_mode"),
    ...readLimitSettings(settings, !fill),
  };
  return withoutAbsent(config);
}

/** Reads any driver's `config` with `read`, and throws `JobError` if it refused a setting. */
export function readSettings<T>(
  task: DriverTask,
  fill: ((text: string) => string) | undefined,
  read: (settings: Settings) => T,
): T {
  const problems = new Problems();
  const config = read(settingsOf(task, new Reporter(problems, task).within("task", task), fill));
  problems.throwIfAny();
  return config;
}

function settingsOf(task: DriverTask, reporter: Reporter, fill?: (text: string) => string): Settings {
  const block = task.Config ?? {};
  setPlace(block, undefined, placeOf(task, "Config"));
  return new Settings(block, reporter, (text) => (fill ? interpolateSetting(text, fill) : text));
}

export function readCapabilities(settings: Settings, name: string): string[] {
  return (settings.texts(name) ?? []).flatMap((text) => {
    return (
      parseCapability(text) ?? settings.refuse(name, `names ${quote(text)}, which is not a Linux capability`) ?? []
    );
  });
}

function isolationMode(settings: Settings, name: string): IsolationMode | undefined {
  const mode = settings.text(name) || undefined;
  if (mode === undefined || mode === "private" || mode === "host") return mode;
  return settings.refuse(name, `must be "private" or "host", not ${quote(mode)}`);
}

function readCgroupOverride(settings: Settings): Pick<DriverConfig, "cgroupV1Override" | "cgroupV2Override"> {
  const pathOf = (block: Settings, name: string): string | undefined => {
    const path = block.text(name) || undefined;
    return path?.split("/").includes("..") ? block.refuse(name, 'must be a cgroup\'s path with no ".."') : path;
  };
  const byController = settings.map("cgroup_v1_override", pathOf) ?? {};
  const cgroupV1Override = Object.keys(byController).length > 0 ? byController : undefined;
  const cgroupV2Override = pathOf(settings, "cgroup_v2_override");
  if (cgroupV1Override && cgroupV2Override) settings.refuse("cgroup_v2_override", "cannot go with cgroup_v1_override");
  const limit = cgroupV1Override || cgroupV2Override ? LIMIT_SETTINGS.find((name) => settings.has(name)) : undefined;
  if (limit) settings.refuse(limit, "cannot be enforced in a cgroup that the task names; set it on that cgroup");
  return { cgroupV1Override, cgroupV2Override };
}
