import { type DeviceRule, InvalidInputError, parseDeviceRule } from "@cgwarden/core";
import { quote, suggest } from "@cgwarden/hcl/internal";
import { Reporter } from "../check/reporter.ts";
import type { Task } from "../job.ts";
import { Problems, placeOf, setPlace } from "../problems.ts";
import { interpolateSetting } from "../runtime/interpolate.ts";
import { parseCapability } from "./capabilities.ts";
import { Settings } from "./settings.ts";
import type { DriverConfig, IoLimit, IsolationMode } from "./types.ts";

type DriverTask = Pick<Task, "Name" | "Driver" | "Config">;

export const DRIVERS = ["raw_exec", "exec"] as const;
/** Nomad's `raw_exec` has these; `findUnsupported` refuses them. */
export const UNSUPPORTED_SETTINGS = ["cgroup_v1_override", "cgroup_v2_override", "denied_envvars"];

/** The settings that go to the task's cgroup, and so can change while it runs. */
export const LIMIT_SETTINGS: readonly string[] = [
  "pids_limit",
  "cpu_hard_limit",
  "cpu_cfs_period",
  "memory_high",
  "memory_swap",
  "oom_kill_group",
  "io_limit",
  "device_rules",
];
const COMMON = ["command", "args", "work_dir", ...LIMIT_SETTINGS];
const SETTINGS = {
  raw_exec: [...COMMON, "oom_score_adj", ...UNSUPPORTED_SETTINGS],
  exec: [...COMMON, "cap_add", "cap_drop", "pid_mode", "ipc_mode"],
};
const IO_RATES = { readBps: "read_bps", writeBps: "write_bps", readIops: "read_iops", writeIops: "write_iops" };
// The kernel's PID_MAX_LIMIT.
const MAX_PIDS = 2 ** 22;
const MAX_MB = 2 ** 32;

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
  setPlace(block, undefined, placeOf(task, "Config"));
  const settings = new Settings(block, reporter, (text) => (fill ? interpolateSetting(text, fill) : text));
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
    capAdd: capabilities(settings, "cap_add"),
    capDrop: capabilities(settings, "cap_drop"),
    pidMode: isolationMode(settings, "pid_mode"),
    ipcMode: isolationMode(settings, "ipc_mode"),
    // As in Nomad's docker driver, 0 leaves these two unset.
    pidsLimit: settings.integer("pids_limit", 0, MAX_PIDS) || undefined,
    cpuCfsPeriodMicros:
      settings.text("cpu_cfs_period") === "0" ? undefined : settings.integer("cpu_cfs_period", 1000, 1_000_000),
    cpuHardLimit: settings.bool("cpu_hard_limit") ?? false,
    memoryHighMB: settings.integer("memory_high", 1, MAX_MB),
    memorySwapMB: settings.integer("memory_swap", -1, MAX_MB),
    oomKillGroup: settings.bool("oom_kill_group"),
    ioLimits: settings.blocks("io_limit").map((limit) => ioLimit(limit, isAbsolute)),
    deviceRules: settings.texts("device_rules")?.flatMap((text) => deviceRule(text, settings) ?? []),
  };
  if (new Set(config.ioLimits.map(({ device }) => device)).size < config.ioLimits.length) {
    settings.refuse("io_limit", "names one device twice");
  }
  return withoutAbsent(config);
}

function withoutAbsent<T extends object>(object: T): T {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as T;
}

function capabilities(settings: Settings, name: string): string[] {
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

function ioLimit(settings: Settings, isAbsolute: (path: string) => boolean): IoLimit {
  const names = Object.values(IO_RATES);
  settings.allowOnly(["device", ...names], "io_limit");
  const device = settings.text("device") ?? "";
  if (!isAbsolute(device) && !/^\d+:\d+$/.test(device)) {
    settings.refuse("device", 'is required in io_limit, as a path such as "/dev/sda" or numbers such as "8:0"');
  }
  if (!names.some((name) => settings.has(name))) settings.refuse("io_limit", `needs one of ${names.join(", ")}`);
  // The kernel refuses a rate of 1.
  const rates = Object.entries(IO_RATES).map(([key, name]) => [
    key,
    settings.integer(name, 2, Number.MAX_SAFE_INTEGER),
  ]);
  return withoutAbsent({ device, ...Object.fromEntries(rates) });
}

function deviceRule(text: string, settings: Settings): DeviceRule | undefined {
  try {
    return parseDeviceRule(text);
  } catch (error) {
    if (!(error instanceof InvalidInputError)) throw error;
    return settings.refuse("device_rules", `is wrong: ${error.message.replace(/\.$/, "")}`);
  }
}
