import { isDeepStrictEqual } from "node:util";
import type { Clock } from "@cgwarden/core";
import type { SetServices } from "../../ports/workloads.ts";
import { Latch } from "../../util/latch.ts";
import { waitUpTo } from "../../util/waiting.ts";

/** A catalogue that is slower than this does not hold up a stop. It is told all the same. */
const LEAVING_MS = 1000;

interface Listener {
  /** `problem` has come or gone. */
  onChange(): void;
  /** Once for each new reason. */
  onFailure(message: string): void;
}

/** One owner's entries in one catalogue. */
export class Listing<Entry> {
  entries: readonly Entry[] = [];
  /** Why the catalogue does not have them yet. */
  problem: string | undefined;
  readonly #send: (entries: readonly Entry[], onProblem: (message: string) => void) => Promise<void>;
  readonly #listener: Listener;
  #told: string | undefined;
  #answered = new Latch();

  constructor(setServices: SetServices<Entry>, owner: string, listener: Listener) {
    this.#send = (...change) => setServices(owner, ...change);
    this.#listener = listener;
    this.#answered.open();
  }

  set(entries: readonly Entry[]): void {
    if (isDeepStrictEqual(entries, this.entries)) return;
    const answered = new Latch();
    // One that is failing already is not waited for.
    if (this.#told) answered.open();
    [this.entries, this.#answered] = [entries, answered];
    this.problem = entries.length > 0 ? "its services are not registered yet" : undefined;
    const onProblem = (message: string): void => {
      answered.open();
      if (this.problem) this.problem = message;
      if (message !== this.#told) this.#listener.onFailure(message);
      this.#told = message;
    };
    void this.#send(entries, onProblem).then(() => {
      answered.open();
      if (this.#answered !== answered) return;
      this.problem = this.#told = undefined;
      this.#listener.onChange();
    });
  }

  /** Resolves once the catalogue has answered the last change, or after a moment. */
  heard(clock: Clock, signal: AbortSignal): Promise<void> {
    return waitUpTo(clock, LEAVING_MS, this.#answered.promise, signal);
  }
}
