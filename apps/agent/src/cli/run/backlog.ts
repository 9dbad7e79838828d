import { MIB } from "../../model/units.ts";
import type { Backlog } from "../../ports/task-host.ts";

let waiting: Backlog;

/** Node would keep all that a paused reader has not taken. */
export function printingBacklog(): Backlog {
  const stream = [process.stdout, process.stderr].find(({ writableLength }) => writableLength > MIB);
  // The callback comes once all before it is written, or has failed.
  waiting ??=
    stream && new Promise<void>((resolve) => stream.write("", () => resolve())).then(() => (waiting = undefined));
  return waiting;
}
