import { isDeepStrictEqual } from "node:util";
import { type Clock, sleep } from "@cgwarden/core";
import type { TemplateConfig } from "../../config/template-settings.ts";
import { messageOf, UserError } from "../../model/errors.ts";
import type { Answer, Query } from "./sources/source.ts";

/** A server that has yet to hear of a new allocation refuses it for a moment. */
const REFUSALS_THAT_LAST = 3;
const LEAST_ROUND_MS = 100;

export interface Reader {
  onValue(): void;
  /** The watch's `problem` has come, changed or gone. */
  onProblem(): void;
}

export interface Problem {
  readonly message: string;
  /** To wait for it is no use. */
  readonly isLasting: boolean;
  /** The attempts that the agent's config allows are spent. */
  readonly isFinal: boolean;
}

/** One query, which is asked for as long as anything reads it. */
export class Watch {
  readonly name: string;
  readonly key: string;
  /** Each with the query in its own name, as a task's rights end with it. */
  readonly readers: Map<Reader, Query<unknown>> = new Map();
  readonly ended: AbortController = new AbortController();
  answer: Answer<unknown> | undefined;
  problem: Problem | undefined;

  constructor(name: string, key: string) {
    this.name = name;
    this.key = key;
  }
}

/** The queries of all templates on this node. */
export class Watches {
  readonly #clock: Clock;
  readonly #retry: TemplateConfig["retry"];
  readonly #byKey = new Map<string, Watch>();

  constructor(clock: Clock, retry: TemplateConfig["retry"]) {
    this.#clock = clock;
    this.#retry = retry;
  }

  join(reader: Reader, query: Query<unknown>): Watch {
    const key = `${query.sharedBy}\0${query.name}`;
    const known = this.#byKey.get(key);
    const watch = known ?? new Watch(query.name, key);
    watch.readers.set(reader, query);
    if (!known) {
      this.#byKey.set(key, watch);
      void this.#follow(watch);
    }
    return watch;
  }

  leave(reader: Reader, watch: Watch): void {
    if (!watch.readers.delete(reader) || watch.readers.size > 0) return;
    this.#byKey.delete(watch.key);
    watch.ended.abort();
  }

  async #follow(watch: Watch): Promise<void> {
    const { signal } = watch.ended;
    let failures = 0;
    for (let [asking] = watch.readers; asking; [asking] = watch.readers) {
      const [reader, query] = asking;
      const [previous, askedAtMs] = [watch.answer, this.#clock.now()];
      try {
        const answer = await query.next(previous, signal);
        const isNew = !previous || !isDeepStrictEqual(previous.value, answer.value);
        failures = 0;
        watch.answer = answer;
        this.#report(watch, undefined);
        if (isNew) for (const each of watch.readers.keys()) each.onValue();
        // A source that does not block must not keep us busy.
        else if (answer.index === previous.index && this.#clock.now() - askedAtMs < LEAST_ROUND_MS)
          await sleep(this.#clock, LEAST_ROUND_MS, signal);
      } catch (error) {
        const latest = watch.readers.get(reader);
        if (!latest) continue;
        // The next round is in another's name, in case the fault is this one's.
        watch.readers.delete(reader);
        watch.readers.set(reader, latest);
        const { attempts, backoffMs, maxBackoffMs } = this.#retry[query.source];
        failures++;
        this.#report(watch, {
          message: messageOf(error),
          isLasting: error instanceof UserError && failures >= REFUSALS_THAT_LAST,
          isFinal: attempts > 0 && failures > attempts,
        });
        await sleep(this.#clock, Math.min(backoffMs * 2 ** (failures - 1), maxBackoffMs || Infinity), signal);
      }
    }
  }

  #report(watch: Watch, problem: Problem | undefined): void {
    if (isDeepStrictEqual(watch.problem, problem)) return;
    watch.problem = problem;
    for (const reader of watch.readers.keys()) reader.onProblem();
  }
}
