/** A mistake in what a user asked for. Its message is shown as it is, with no stack trace. */
export class UserError extends Error {
  override readonly name: string = "UserError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The message is Nomad's, such as `job not found`. */
export class NotFoundError extends UserError {
  override readonly name: string = "NotFoundError";
}

/** A start that failed for a reason that may pass, so the restart policy applies. */
export class PassingError extends Error {
  override readonly name: string = "PassingError";
}
