import type { TaskLaunch } from "../ports/task-host.ts";
import type { Greeting } from "./protocol.ts";
import { FIELD_VERSIONS, PROTOCOL_VERSION } from "./versions.ts";

/** The keeper hung up on our version. If its own is lower, the next connection can ask for that. */
export class VersionRefusedError extends Error {
  readonly version: number;

  constructor(keeper: Greeting) {
    super(`${describe(keeper)}, and this agent ${PROTOCOL_VERSION}. ${wayOut(keeper, "and start the agent again")}`);
    this.version = keeper.version;
  }
}

/** Throws if `keeper` is too old for a field that `task` sets. */
export function requireUnderstood(task: TaskLaunch, keeper: Greeting): void {
  if (keeper.version === PROTOCOL_VERSION) return;
  const unknownIn = (fields: object | undefined, since: Readonly<Record<string, number>>): string[] =>
    Object.entries(fields ?? {})
      .filter(([name, value]) => value !== undefined && (since[name] ?? PROTOCOL_VERSION) > keeper.version)
      .map(([name]) => name);
  const unknown = [
    ...unknownIn(task, FIELD_VERSIONS.launch),
    ...unknownIn(task.logs, FIELD_VERSIONS.logs),
    ...unknownIn(task.isolation, FIELD_VERSIONS.isolation),
  ];
  if (unknown.length === 0) return;
  const needs = `which lacks what this task needs: ${unknown.join(", ")}`;
  throw new Error(`${describe(keeper)}, ${needs}. ${wayOut(keeper, "to have it replaced")}`);
}

function describe({ pid, version }: Greeting): string {
  return `the running keeper (process ${pid}) speaks protocol ${version}`;
}

function wayOut({ pid }: Greeting, then: string): string {
  return `Run "kill ${pid}" ${then}: the tasks keep running, though their exit codes will be unknown`;
}
