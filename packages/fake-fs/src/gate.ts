import { constants } from "node:os";
import { InvalidInputError, type Release } from "@cgwarden/core";
import { Refusal } from "./errno.ts";
import type { Machine } from "./machine.ts";
import type { Fault, LoggedWrite, Operation } from "./types.ts";

const CHANGES = ["write", "mkdir", "rmdir", "rename", "signal", "PROG_ATTACH", "PROG_DETACH"];

export const isChange = ({ operation, path }: Operation): boolean =>
  CHANGES.includes(operation === "bpf" ? path : operation);

function matches({ operation, path, pid }: Fault, call: Operation): boolean {
  if ((operation ?? call.operation) !== call.operation || (pid ?? call.pid) !== call.pid) return false;
  return path instanceof RegExp ? call.path.search(path) >= 0 : call.path.endsWith(path ?? "");
}

/** What every operation of every client passes through: races are staged, faults injected and changes logged. */
export class Gate {
  readonly writes: LoggedWrite[] = [];
  readonly listeners = new Set<(operation: Operation) => void>();
  readonly #machine: Machine;
  readonly #faults = new Set<{ readonly fault: Fault; seen: number }>();
  #staging = false;

  constructor(machine: Machine) {
    this.#machine = machine;
  }

  inject(fault: Fault): Release {
    if (!Object.hasOwn(constants.errno, fault.code))
      throw new InvalidInputError("code", fault.code, "it names no errno");
    const armed = { fault, seen: 0 };
    this.#faults.add(armed);
    return () => void this.#faults.delete(armed);
  }

  /** Lets the rest of the machine run. A listener's own operations do not call it again. */
  stage(operation: Operation): void {
    if (this.#staging) return;
    this.#staging = true;
    try {
      for (const process of [...this.#machine.forkStorms]) process.breed();
      for (const listener of [...this.listeners]) listener(operation);
    } finally {
      this.#staging = false;
    }
  }

  perform<T>(operation: Operation, action: () => T): T {
    try {
      this.#checkFaults(operation);
      const result = action();
      if (isChange(operation)) this.writes.push(operation);
      return result;
    } catch (thrown) {
      if (thrown instanceof Refusal && isChange(operation)) this.writes.push({ ...operation, error: thrown.code });
      throw thrown;
    }
  }

  #checkFaults(operation: Operation): void {
    for (const armed of this.#faults) {
      const { code, skip = 0, times = 1 } = armed.fault;
      if (!matches(armed.fault, operation) || ++armed.seen <= skip) continue;
      if (armed.seen >= skip + times) this.#faults.delete(armed);
      if (times > 0) throw new Refusal(code);
    }
  }
}
