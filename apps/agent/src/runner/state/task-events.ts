import type { Drift, UnsupportedLimit } from "@cgwarden/core";
import type { EventDraft } from "../../model/allocation.ts";
import { formatBytes, formatDuration } from "../../model/units.ts";
import type { TaskExit } from "../../ports/task-host.ts";

export interface OutOfMemory {
  readonly kills: number;
  readonly limitBytes?: number;
  readonly peakBytes?: number;
}

function event(Type: string, DisplayMessage: string, Details: Record<string, string> = {}): EventDraft {
  return { Type, DisplayMessage, Details };
}

function failing(draft: EventDraft): EventDraft {
  return { ...draft, Details: { ...draft.Details, fails_task: "true" }, FailsTask: true };
}

function terminated({ code, signal }: TaskExit, oomKilled: boolean): EventDraft {
  const exitCode = code ?? (signal === undefined ? -1 : 128 + signal);
  const parts = [
    exitCode === -1 ? "Exit Code: unknown, as the keeper or the host went down" : `Exit Code: ${exitCode}`,
  ];
  if (signal !== undefined) parts.push(`Signal: ${signal}`);
  if (oomKilled) parts.push("OOM Killed: out of memory");
  const details = { exit_code: `${exitCode}`, signal: `${signal ?? 0}`, oom_killed: `${oomKilled}` };
  return event("Terminated", parts.join(", "), details);
}

function outOfMemory({ kills, limitBytes, peakBytes }: OutOfMemory): EventDraft {
  const parts = [
    `The kernel killed ${kills === 1 ? "a process" : `${kills} processes`} of the task for lack of memory`,
  ];
  const details: Record<string, string> = { oom_kills: `${kills}` };
  for (const [name, bytes] of [["limit", limitBytes] as const, ["peak", peakBytes] as const]) {
    if (bytes === undefined) continue;
    parts.push(`${name} ${formatBytes(bytes)}`);
    details[`memory_${name}_bytes`] = `${bytes}`;
  }
  return event("Out Of Memory", parts.join(", "), details);
}

/** Types and detail keys are Nomad's wherever it has the event, since tools match on them. */
export const events = {
  terminated,
  outOfMemory,
  received: (): EventDraft => event("Received", "Task received by client"),
  setup: (): EventDraft => event("Task Setup", "Building Task Directory", { message: "Building Task Directory" }),
  started: (cgroup: string | undefined): EventDraft =>
    event("Started", `Task started by client${cgroup ? ` in cgroup ${cgroup}` : ""}`, cgroup ? { cgroup } : {}),
  setupFailure: (message: string): EventDraft => event("Setup Failure", message, { setup_error: message }),
  refused: (message: string): EventDraft => failing(event("Failed Validation", message, { validation_error: message })),
  driverFailure: (message: string): EventDraft => event("Driver Failure", message, { driver_error: message }),
  restarting: (reason: string, delayMs: number): EventDraft =>
    event("Restarting", `Task restarting in ${formatDuration(delayMs)}`, {
      restart_reason: reason,
      start_delay: `${Math.round(delayMs * 1e6)}`,
    }),
  notRestarting: (reason: string): EventDraft => failing(event("Not Restarting", reason, { restart_reason: reason })),
  restartSignaled: (reason: string): EventDraft => event("Restart Signaled", reason, { restart_reason: reason }),
  signaling: (signal: string): EventDraft =>
    event("Signaling", `Task being sent signal ${signal}`, { task_signal: signal }),
  shutdownDelay: (delayMs: number): EventDraft =>
    event("Waiting for shutdown delay", `Waiting ${formatDuration(delayMs)} before stopping the task`),
  killing: (signal: string, timeoutMs: number): EventDraft =>
    event("Killing", `Sent ${signal}. Waiting ${formatDuration(timeoutMs)} before force killing`, {
      kill_timeout: formatDuration(timeoutMs),
    }),
  killed: (): EventDraft => event("Killed", "Task successfully killed"),
  cleanupFailure: (message: string): EventDraft => event("Cleanup Failure", `${message}; trying again`),
  hookFailure: (hook: string, step: string, message: string): EventDraft =>
    event("Task hook failed", `${hook}: ${step} failed: ${message}`),
  siblingFailed: (task: string): EventDraft =>
    event("Sibling Task Failed", `Task's sibling ${JSON.stringify(task)} failed`, { failed_sibling: task }),
  ranTooLong: (): EventDraft => event("Killing", "allocation exceeded max_run_duration"),
  waiting: (id: string): EventDraft => event("Waiting", `Waiting for the allocation ${id} to end on its node`),
  unknownFields: (names: readonly string[]): EventDraft =>
    event("Settings Ignored", `The servers sent settings that this cgwarden does not know: ${names.join(", ")}`),
  unusedIdentities: (services: readonly string[]): EventDraft =>
    event(
      "Settings Ignored",
      `These services use the agent's Consul token, not their identity: ${services.join(", ")}`,
    ),
  leaderDead: (): EventDraft => event("Leader Task Dead", "Leader Task in Group dead"),
  mainTasksDead: (): EventDraft => event("Main Tasks Dead", "Main tasks in the group died"),
  unhealthy: (message: string): EventDraft => event("Alloc Unhealthy", message),
  notice: (message: string): EventDraft => event("Driver", message, { driver_message: message }),
  notEnforced: (limits: readonly UnsupportedLimit[]): EventDraft =>
    event("Limits Not Enforced", describeUnenforced(limits), { limits: limits.map(({ limit }) => limit).join(",") }),
  limitsUpdated: (): EventDraft => event("Limits Updated", "New limits applied to the running task"),
  updateFailure: (message: string): EventDraft =>
    event("Limits Not Updated", `${message}; restarting the task to apply them`),
  driftRepaired: (drift: readonly Drift[]): EventDraft =>
    event(
      "Drift Repaired",
      drift.map(({ limit, found, restored }) => `${limit} was ${found}, put back to ${restored}`).join("; "),
    ),
};

const JOB_SETTINGS: Readonly<Record<string, string>> = {
  "cpu.weight": "cpu",
  "cpu.quota": "cpu_hard_limit",
  "cpu.periodMicros": "cpu_cfs_period",
  "memory.maxBytes": "memory",
  "memory.lowBytes": "memory_max",
  "memory.highBytes": "memory_high",
  "memory.swapBytes": "memory_swap",
  "memory.oomKillGroup": "oom_kill_group",
  "pids.max": "pids_limit",
  "io.devices": "io_limit",
  devices: "device_rules",
};

/** Such as `memory, pids_limit: no permission`: in the job file's words, with each reason once. */
export function describeUnenforced(limits: readonly UnsupportedLimit[]): string {
  const byReason = new Map<string, string[]>();
  for (const { limit, reason } of limits)
    byReason.set(reason, [...(byReason.get(reason) ?? []), JOB_SETTINGS[limit] ?? limit]);
  return [...byReason].map(([reason, names]) => `${names.join(", ")}: ${reason}`).join("; ");
}
