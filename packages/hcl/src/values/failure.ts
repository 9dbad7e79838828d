import { diagnose, HclError, type Place } from "../diagnostics.ts";

/**
 * Why an expression has no value. `try`, `can` and conditionals catch these by the thousand, so it is no `Error`,
 * whose stack is costly. The evaluator adds the place.
 */
export class Failure {
  readonly message: string;
  place: Place | undefined;

  constructor(message: string, place?: Place) {
    this.message = message;
    this.place = place;
  }

  advice(): string {
    return "";
  }
}

/** A failure that no expression may catch: a limit was passed, or a function is missing. */
export class Refusal extends Failure {}

/** A limit was passed, so there is no use in evaluating anything more. */
export class Overrun extends Refusal {}

export class HclLimitError extends HclError {
  override readonly name: string = "HclLimitError";
}

/** Runs `work` at the package's edge, where a failure becomes an error. */
export function reporting<T>(place: Place | undefined, work: () => T): T {
  try {
    return work();
  } catch (failure) {
    if (!(failure instanceof Failure)) throw failure;
    const diagnostics = [diagnose(failure.message + failure.advice(), failure.place ?? place)];
    throw failure instanceof Overrun ? new HclLimitError(diagnostics) : new HclError(diagnostics);
  }
}

/** The result of `work`, or the failure that it threw. */
export function attempt<T>(work: () => T): T | Failure {
  try {
    return work();
  } catch (failure) {
    if (failure instanceof Failure && !(failure instanceof Refusal)) return failure;
    throw failure;
  }
}
