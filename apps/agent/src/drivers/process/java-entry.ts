import { type DriverConfig, readDriverConfig, type Task } from "@cgwarden/jobspec";
import { LIMIT_SETTINGS, readSettings } from "@cgwarden/jobspec/internal";
import type { DriverEntry } from "../../ports/driver.ts";
import { isolationProblem, SHARED, statusOf } from "./entries.ts";
import { execRefusals } from "./exec-refusals.ts";
import { findJava, probeJava } from "./java-runtime.ts";

const OWN_KEYS = ["class", "class_path", "jar_path", "jvm_options", "args"];
const KEYS_OF_EXEC = ["pid_mode", "ipc_mode", "cap_add", "cap_drop", "work_dir", ...LIMIT_SETTINGS];

/** `exec`, with the host's `java` as its command. */
export const java: DriverEntry<DriverConfig> = {
  ...SHARED,
  name: "java",
  capabilities: { filesystem: "chroot", defaultUser: "nobody" },
  isWatched: (context) =>
    !isolationProblem(context.config.java, context) && findJava(context.config.java) !== undefined,
  async probe(context, _last, signal) {
    const problem = isolationProblem(context.config.java, context);
    const found = problem ? { problem } : await probeJava(context, signal);
    return { ...statusOf(found.problem, context), ...("attributes" in found && { attributes: found.attributes }) };
  },
  readConfig,
  refusals: (task, config, context) =>
    isolationProblem(context.config.java, context)
      ? ["the java driver is off on this node; it needs root, and must not be denylisted"]
      : execRefusals(task, config, context.config.java),
};

function readConfig(task: Task, fill?: (text: string) => string): DriverConfig {
  const args = readSettings(task, fill, (settings) => {
    settings.allowOnly([...OWN_KEYS, ...KEYS_OF_EXEC], "the config of java");
    const [main, classPath, jar] = ["class", "class_path", "jar_path"].map((name) => settings.text(name));
    if (!main && !jar) settings.refuse("jar_path", "or class is required");
    return [
      ...(settings.texts("jvm_options") ?? []),
      ...(classPath ? ["-cp", classPath] : []),
      ...(jar ? ["-jar", jar] : []),
      ...(main ? [main] : []),
      ...(settings.texts("args") ?? []),
    ];
  });
  const shared = Object.entries(task.Config ?? {}).filter(([name]) => KEYS_OF_EXEC.includes(name));
  const Config = { ...Object.fromEntries(shared), command: "java" };
  return { deviceRules: [], ...readDriverConfig({ ...task, Driver: "exec", Config }, fill), args };
}
