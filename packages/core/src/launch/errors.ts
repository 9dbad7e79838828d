interface Facts {
  readonly code: string;
  readonly syscall?: string;
  readonly cause?: unknown;
}

/** The program could not be started. */
export class LaunchError extends Error {
  override readonly name = "LaunchError";
  /** The errno's name, such as `ENOENT` for a missing program. */
  readonly code: string;
  /** The system call that failed, if one did. */
  readonly syscall: string | undefined;

  constructor(message: string, facts: Facts) {
    super(message, facts.cause === undefined ? undefined : { cause: facts.cause });
    this.code = facts.code;
    this.syscall = facts.syscall;
  }
}
