import { CoresUnavailableError, KernelError } from "@cgwarden/core";
import { errnoOf } from "@cgwarden/core/util";
import { PassingError } from "../../model/errors.ts";

const PASSING = new Set([
  "EAGAIN",
  "EBUSY",
  "ECONNREFUSED",
  "ECONNRESET",
  "EMFILE",
  "ENFILE",
  "ENODEV",
  "ENOMEM",
  "ENOSPC",
  "EPIPE",
  "ETIMEDOUT",
  "ETXTBSY",
]);

/** Whether starting again could go better. A missing command or an impossible limit would only fail again. */
export function isRetryable(error: unknown): boolean {
  return (
    [KernelError, CoresUnavailableError, PassingError].some((kind) => error instanceof kind) ||
    PASSING.has(errnoOf(error) ?? "")
  );
}

/** Whether the start was only called off. */
export function isAbortOf(signal: AbortSignal, error: unknown): boolean {
  return signal.aborted && error instanceof Error && error.name === "AbortError";
}
