import { KernelError } from "@cgwarden/core";
import { errnoOf } from "@cgwarden/core/util";

/** The likely cause and the way out, by errno. */
export type Hints = Readonly<Record<string, string>>;

/** A port's error as a `KernelError`. Any other error stays as it is. */
export function kernelFailure(operation: string, path: string, cause: unknown, hints: Hints): unknown {
  const code = errnoOf(cause);
  if (code === undefined || cause instanceof KernelError) return cause;
  return new KernelError({ operation, path, code, hint: hints[code], cause });
}

export function withHints<Result>(operation: string, path: string, hints: Hints, call: () => Result): Result {
  try {
    return call();
  } catch (error) {
    throw kernelFailure(operation, path, error, hints);
  }
}
