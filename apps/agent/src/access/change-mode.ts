import type { Clock } from "@cgwarden/core";
import type { Template } from "@cgwarden/jobspec";
import type { EventDraft } from "../model/allocation.ts";
import { messageOf } from "../model/errors.ts";
import { signalNamed } from "../model/signals.ts";
import { formatDuration, toMilliseconds } from "../model/units.ts";
import type { TaskScope } from "../ports/hook.ts";
import { waitUpTo } from "../util/waiting.ts";

/** The fields that a `template`, a `vault` and an `identity` block share. */
export interface ChangeMode {
  readonly ChangeMode?: string | null;
  readonly ChangeSignal?: string | null;
  readonly ChangeScript?: Template["ChangeScript"];
}

/** For the events. */
export interface Change {
  /** Such as `Template` or `Vault`. */
  readonly source: string;
  /** Such as `Vault: new Vault token acquired`. */
  readonly message: string;
}

type Script = NonNullable<Template["ChangeScript"]>;

const SCRIPT_TIMEOUT_MS = 5000;

/**
 * Tells a running task that something of its own has changed. A restart, which spends no attempt, stands for all of
 * `modes`; otherwise each signal is sent once and each script is run. It never rejects: a failure is an event.
 */
export async function applyChangeModes(
  scope: TaskScope,
  clock: Clock,
  modes: readonly ChangeMode[],
  { source, message }: Change,
): Promise<void> {
  if (scope.runningSinceMs() === undefined || scope.isStopping()) return;
  const having = (mode: string): ChangeMode[] => modes.filter(({ ChangeMode }) => ChangeMode === mode);
  if (having("restart").length > 0)
    return scope.restart(event("Restart Signaled", message, { restart_reason: message }));
  for (const name of new Set(having("signal").map(({ ChangeSignal }) => ChangeSignal || "SIGHUP"))) {
    try {
      const signal = signalNamed(name);
      await scope.signal(signal);
      scope.emit(event("Signaling", message, { task_signal: signal }));
    } catch (error) {
      if (scope.runningSinceMs() === undefined) return;
      return scope.fail(event("Killing", `${source} failed to send the signal ${name}: ${messageOf(error)}`));
    }
  }
  const scripts = having("script").flatMap(({ ChangeScript }) => ChangeScript ?? []);
  await Promise.all(scripts.map((script) => runScript(scope, clock, script, source)));
}

async function runScript(scope: TaskScope, clock: Clock, script: Script, source: string): Promise<void> {
  const run = scope.runningSinceMs();
  const what = `script ${script.Command} with arguments [${(script.Args ?? []).join(" ")}]`;
  const problem = await problemOf(scope, clock, script).catch(messageOf);
  if (!problem) return scope.emit(event("Task hook message", `${source} successfully ran ${what}. Exit code: 0`));
  scope.emit(event("Task hook failed", `${source} failed to run ${what} on change: ${problem}`));
  // A script that ended with its task has not failed.
  if (script.FailOnError && scope.runningSinceMs() === run)
    scope.fail(event("Killing", `${source} script failed, task is being killed`));
}

async function problemOf(scope: TaskScope, clock: Clock, script: Script): Promise<string | undefined> {
  const limitMs = toMilliseconds(script.Timeout) || SCRIPT_TIMEOUT_MS;
  const session = await scope.exec({ argv: [script.Command ?? "", ...(script.Args ?? [])], tty: false });
  session.stdin.on("error", () => {}).end();
  for (const output of [session.stdout, session.stderr]) output?.on("error", () => {}).resume();
  let problem: string | undefined = `it did not end in ${formatDuration(limitMs)}`;
  let hasEnded = false;
  const ended = session.exited.then(({ code, signal }) => {
    hasEnded = true;
    if (code === undefined) problem = `it was killed by signal ${signal}`;
    else problem = code === 0 ? undefined : `it exited with code ${code}`;
  });
  await waitUpTo(clock, limitMs, ended);
  if (!hasEnded) session.kill();
  return problem;
}

function event(Type: string, DisplayMessage: string, Details: Record<string, string> = {}): EventDraft {
  return { Type, DisplayMessage, Details };
}
