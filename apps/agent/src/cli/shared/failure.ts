import { messageOf } from "../../model/errors.ts";

export const EXIT_FAILED = 1;
export const EXIT_BAD_INPUT = 2;

/** Ends a command with a message and an exit status other than the usual 2. */
export class CommandFailure extends Error {
  readonly exitCode: number;

  constructor(message: string, exitCode: number = EXIT_FAILED) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** Prints what a command threw and returns the exit status. Only a bug of ours gets a stack trace. */
export function reportFailure(error: unknown): number {
  if (error instanceof Error && [TypeError, RangeError, ReferenceError].some((bug) => error.constructor === bug)) {
    process.stderr.write(`cgwarden: internal error; please report it.\n${error.stack}\n`);
    return EXIT_FAILED;
  }
  process.stderr.write(`${messageOf(error)}\n`);
  return error instanceof CommandFailure ? error.exitCode : EXIT_BAD_INPUT;
}
