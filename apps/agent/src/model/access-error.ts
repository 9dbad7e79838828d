import { UserError } from "./errors.ts";

/** A refused request. Nomad uses HTTP's status codes over RPC too. */
export class AccessError extends UserError {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function statusOf(error: unknown): number {
  if (error instanceof AccessError) return error.status;
  return error instanceof UserError ? 400 : 500;
}
