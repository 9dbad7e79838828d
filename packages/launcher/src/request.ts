import { writeFileSync } from "node:fs";
import { LaunchError } from "@cgwarden/core/launch";
import { closeDescriptor, syscall, trySyscall, watchDescriptor } from "@cgwarden/linux";
import { MFD_CLOEXEC } from "./constants.ts";
import { EXIT_ADDRESS } from "./init.ts";
import { openPipe } from "./pipe.ts";
import type { Plan } from "./plan.ts";
import { sendToSpawner } from "./spawner.ts";
import { LONGEST_REQUEST_BYTES, REQUEST } from "./spawner-image.ts";
import { RECORD_BYTES } from "./stub.ts";
import { STEP_BYTES } from "./table.ts";

/** The results that a table reported, by step index. A failure is a negative errno. */
export type Results = ReadonlyMap<number, number>;

export interface Outcome {
  readonly results: Results;
  /** Call it once, when the child has been reaped. Gives the program's wait status, if an init has told it. */
  finish(): number | undefined;
}

const EXIT_STEP = (EXIT_ADDRESS - REQUEST) / STEP_BYTES;

/** Keeps a burst within the socket's buffer and the limit on descriptors in flight. */
const MOST_UNANSWERED = 32;
let unanswered = 0;
const queue: (() => void)[] = [];
const inbox = new Int32Array(256);
const inboxBytes = new Uint8Array(inbox.buffer);

/** Has the spawner run `table`. Resolves once its child has become the program or has died. */
export async function runTable(plan: Plan, stdio: readonly number[]): Promise<Outcome> {
  const image = plan.table.encode(REQUEST);
  if (image.length > LONGEST_REQUEST_BYTES) {
    throw new LaunchError("the arguments and the environment are too long (E2BIG)", { code: "E2BIG" });
  }
  if (unanswered < MOST_UNANSWERED) unanswered++;
  else await new Promise<void>((resolve) => queue.push(resolve));
  // The turn ends at the first answer, so that children stuck in a frozen cgroup hold up nobody else.
  let hasTurn = true;
  const passTurn = (): void => {
    if (!hasTurn) return;
    hasTurn = false;
    const next = queue.shift();
    if (next === undefined) unanswered--;
    else next();
  };
  try {
    return await collect(submit(image, stdio), plan, passTurn);
  } finally {
    passTurn();
  }
}

/** Returns the pipe on which the results come. Its other end closes on `execve`. */
function submit(image: Buffer, stdio: readonly number[]): number {
  const file = syscall("memfd_create", "launch", MFD_CLOEXEC);
  try {
    writeFileSync(file, image);
    const status = openPipe();
    try {
      sendToSpawner([file, status.writeEnd, ...stdio]);
      return status.readEnd;
    } catch (error) {
      closeDescriptor(status.readEnd);
      throw error;
    } finally {
      closeDescriptor(status.writeEnd);
    }
  } finally {
    closeDescriptor(file);
  }
}

/** Returns whether the pipe has ended. */
function drain(pipe: number, results: Map<number, number>): boolean {
  for (;;) {
    const bytes = trySyscall("read", pipe, inboxBytes, inboxBytes.length);
    if (bytes <= 0) return bytes === 0;
    for (let at = 0; at < bytes / 4; at += RECORD_BYTES / 4) {
      results.set(((inbox[at] as number) - REQUEST) / STEP_BYTES, inbox[at + 1] as number);
    }
  }
}

function collect(pipe: number, { cloneStep, startedStep }: Plan, onAnswer: () => void): Promise<Outcome> {
  const results = new Map<number, number>();
  return new Promise((resolve) => {
    const stop = watchDescriptor(pipe, () => {
      onAnswer();
      const hasEnded = drain(pipe, results);
      if (!hasEnded && !(startedStep !== undefined && results.has(startedStep) && results.has(cloneStep))) return;
      stop();
      if (hasEnded) closeDescriptor(pipe);
      const finish = (): number | undefined => {
        if (!hasEnded) {
          drain(pipe, results);
          closeDescriptor(pipe);
        }
        return results.get(EXIT_STEP);
      };
      resolve({ results, finish });
    });
  });
}
