import type { TaskLaunch } from "../../ports/task-host.ts";
import { matchesPattern } from "../../util/pattern.ts";

const ADDED_BY_THE_HOST = ["HOME", "USER", "LOGNAME"];

export function withoutDenied(
  env: TaskLaunch["env"],
  patterns: readonly string[],
): Pick<TaskLaunch, "env" | "withheldEnv"> {
  if (patterns.length === 0) return { env };
  const isDenied = (name: string): boolean => patterns.some((pattern) => matchesPattern(pattern, name));
  const withheldEnv = ADDED_BY_THE_HOST.filter(isDenied);
  return {
    env: Object.fromEntries(Object.entries(env).filter(([name]) => !isDenied(name))),
    ...(withheldEnv.length > 0 && { withheldEnv }),
  };
}
