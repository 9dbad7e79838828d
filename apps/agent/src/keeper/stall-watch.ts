import { Listeners } from "../util/listeners.ts";
import { readProcessFile, signalIfPresent } from "./host/processes.ts";

export interface StallTimes {
  readonly askEveryMs: number;
  readonly patienceMs: number;
  /** Long enough for whoever stopped it to look at it. */
  readonly resumeAfterMs: number;
}

export const STALL_TIMES: StallTimes = { askEveryMs: 5000, patienceMs: 5000, resumeAfterMs: 30_000 };

interface Watched {
  pid(): number;
  ask(): Promise<unknown>;
  onProblem(message: string): void;
}

/** Notices a keeper that lives and does not answer. Meanwhile no task starts or stops, and loud ones block. */
export class StallWatch {
  problem: string | undefined;
  readonly changes = new Listeners<[]>();
  readonly #watched: Watched;
  readonly #times: StallTimes;
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(watched: Watched, times: StallTimes) {
    this.#watched = watched;
    this.#times = times;
    this.#after(times.askEveryMs, () => this.#ask());
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  #ask(): void {
    this.#after(this.#times.patienceMs, () => this.#complain());
    const answered = (): void => {
      this.#after(this.#times.askEveryMs, () => this.#ask());
      if (this.problem !== undefined) this.#set(undefined);
    };
    // A keeper that has died is replaced elsewhere.
    this.#watched.ask().then(answered, answered);
  }

  #complain(): void {
    const pid = this.#watched.pid();
    const cause = this.#isStopped()
      ? `a signal has stopped it, and "kill -CONT ${pid}" resumes it`
      : "is a disk stuck?";
    this.#set(`the keeper (pid ${pid}) does not answer: ${cause}`);
    this.#resumeLater();
  }

  #resumeLater(): void {
    this.#after(this.#times.resumeAfterMs, () => {
      if (this.#isStopped()) signalIfPresent(this.#watched.pid(), "SIGCONT");
      this.#resumeLater();
    });
  }

  #isStopped(): boolean {
    return /^State:\s+T/m.test(readProcessFile(this.#watched.pid(), "status"));
  }

  #set(problem: string | undefined): void {
    if (this.#isClosed) return;
    this.problem = problem;
    this.#watched.onProblem(problem ?? "the keeper answers again");
    this.changes.notify();
  }

  /** If it is this process that was held up, the answer is waiting to be read, so that comes first. */
  #after(delayMs: number, step: () => void): void {
    clearTimeout(this.#timer);
    if (this.#isClosed) return;
    const timer = setTimeout(() => setImmediate(() => this.#timer === timer && !this.#isClosed && step()), delayMs);
    this.#timer = timer.unref();
  }
}
