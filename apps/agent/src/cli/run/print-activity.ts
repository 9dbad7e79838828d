import { cgroupName, cgroupNameOfRun } from "../../model/task-names.ts";
import type { NodeRunner } from "../../ports/node-runner.ts";
import type { Listeners } from "../../util/listeners.ts";
import { LineSplitter } from "./lines.ts";
import type { Printer, StreamName } from "./printers.ts";
import { labelOf } from "./summary.ts";

export type TaskOutput = Listeners<[runId: string, stream: StreamName, bytes: Uint8Array]>;

interface Speaker extends Record<StreamName, LineSplitter> {
  readonly label: string;
}

/** Prints each task's events and output as they happen. */
export function printActivity(runner: NodeRunner, output: TaskOutput, printer: Printer): void {
  const speakers = new Map<string, Speaker>();
  const print = ({ label }: Speaker, stream: StreamName, lines: readonly Buffer[]): void => {
    if (lines.length > 0) printer.output(label, stream, lines);
  };
  runner.onEvent((allocation, task, event) => {
    const key = cgroupName(allocation.ID, task);
    const speaker = speakers.get(key) ?? {
      label: labelOf(allocation, task),
      stdout: new LineSplitter(),
      stderr: new LineSplitter(),
    };
    speakers.set(key, speaker);
    if (event.Type === "Terminated") {
      for (const stream of ["stdout", "stderr"] as const) print(speaker, stream, speaker[stream].flush());
    }
    printer.event(speaker.label, event);
  });
  output.add((id, stream, bytes) => {
    const speaker = speakers.get(cgroupNameOfRun(id));
    if (speaker) print(speaker, stream, speaker[stream].push(bytes));
  });
}
