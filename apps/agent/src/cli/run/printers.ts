import type { TaskEvent } from "../../model/allocation.ts";
import { formatBytes, formatDuration } from "../../model/units.ts";
import { wallTime } from "../../util/steady-clock.ts";
import { formatTable, paint, printable } from "../shared/terminal.ts";
import type { TaskSummary } from "./summary.ts";

export type Outcome = "complete" | "failed" | "stopped";
export type StreamName = "stdout" | "stderr";

/** `task` is a task's label: its name, with its group and index where the name alone would not tell. */
export interface Printer {
  event(task: string, event: TaskEvent): void;
  output(task: string, stream: StreamName, lines: readonly Buffer[]): void;
  note(message: string): void;
  warning(message: string): void;
  summary(job: string, outcome: Outcome, tasks: readonly TaskSummary[]): void;
}

const NEWLINE = Buffer.from("\n");
const TROUBLE = /Fail|Out Of Memory|Not Restarting/;

export const textPrinter: Printer = {
  event(task, { Type, DisplayMessage, atMs }) {
    const text = `${printable(task)}: ${Type}: ${DisplayMessage.split("\n").map(printable).join("\n    ")}`;
    process.stdout.write(`${paint(TROUBLE.test(Type) ? "red" : "dim", `${timeOfDay(wallTime(atMs))} ${text}`)}\n`);
  },
  output(task, stream, lines) {
    const prefix = Buffer.from(`${paint("cyan", `[${printable(task)}]`, process[stream])} `);
    process[stream].write(Buffer.concat(lines.flatMap((line) => [prefix, line, NEWLINE])));
  },
  note: (message) => void process.stdout.write(`${paint("dim", `${timeOfDay(Date.now())} ${printable(message)}`)}\n`),
  warning: (message) =>
    void process.stderr.write(`${paint("yellow", "warning:", process.stderr)} ${printable(message)}\n`),
  summary(job, outcome, tasks) {
    const rows = tasks.map(({ task, status, exitCode, restarts, peakMemoryBytes, cpuMicros }) => [
      task,
      status,
      `${exitCode ?? "-"}`,
      `${restarts}`,
      peakMemoryBytes === undefined ? "-" : formatBytes(peakMemoryBytes),
      cpuMicros === undefined ? "-" : formatDuration(cpuMicros / 1000),
    ]);
    const table = formatTable([["Task", "Status", "Exit", "Restarts", "Peak memory", "CPU time"], ...rows]);
    const verdict = paint(outcome === "failed" ? "red" : "green", `Job "${printable(job)}" ${outcome}`);
    process.stdout.write(`\n${rows.length > 0 ? table : ""}${verdict}\n`);
  },
};

export const jsonPrinter: Printer = {
  event: (task, { Type, DisplayMessage, Details, atMs }) =>
    printJson({
      kind: "event",
      task,
      time: new Date(wallTime(atMs)),
      type: Type,
      message: DisplayMessage,
      details: Details,
    }),
  output(task, stream, lines) {
    for (const line of lines) printJson({ kind: "output", task, stream, line: line.toString() });
  },
  note: (message) => printJson({ kind: "note", message }),
  warning: (message) => printJson({ kind: "warning", message }),
  summary: (job, outcome, tasks) => printJson({ kind: "summary", job, outcome, tasks }),
};

function printJson(value: object): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

function timeOfDay(atMs: number): string {
  return new Date(atMs).toTimeString().slice(0, 8);
}
