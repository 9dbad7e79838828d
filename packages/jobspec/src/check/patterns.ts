import { regexProblem, regexWeight } from "@cgwarden/hcl/internal";
import type { Constraint, Job } from "../job.ts";
import type { Reporter } from "./reporter.ts";

// A scheduler matches these between requests, so one job's patterns must take only a few milliseconds.
const MAX_WEIGHT = 2000;
const LEAST_WEIGHT = 20;
const MAX_SUBJECT_LENGTH = 256;

/** Checks the `regexp` conditions of one job, which share a budget. A repeated one counts once. */
export class Patterns {
  readonly #problems = new Map<string, string | undefined>();
  #weight = 0;

  check({ Constraints, Affinities }: Pick<Job, "Constraints" | "Affinities">, reporter: Reporter): void {
    for (const condition of [...(Constraints ?? []), ...(Affinities ?? [])]) {
      if (condition.Operand !== "regexp") continue;
      const key = JSON.stringify([condition.LTarget, condition.RTarget]);
      if (!this.#problems.has(key)) this.#problems.set(key, this.#problemOf(condition));
      const problem = this.#problems.get(key);
      if (problem) reporter.report(condition, "RTarget", `the operator "regexp" ${problem}.`);
    }
  }

  #problemOf({ LTarget, RTarget }: Constraint): string | undefined {
    if (LTarget.length > MAX_SUBJECT_LENGTH) return `takes an attribute of at most ${MAX_SUBJECT_LENGTH} characters`;
    this.#weight += Math.max(LEAST_WEIGHT, RTarget.length > MAX_WEIGHT ? RTarget.length : regexWeight(RTarget));
    if (this.#weight > MAX_WEIGHT)
      return `is too costly: with their repeats written out, a job's patterns pass the limit of ${MAX_WEIGHT} items`;
    const problem = regexProblem(RTarget);
    return problem && `needs a regular expression: ${problem}`;
  }
}
