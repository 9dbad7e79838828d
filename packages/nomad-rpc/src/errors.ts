/** The peer sent something malformed or too large. The connection that it came on is closed. */
export class ProtocolError extends Error {
  override readonly name: string = "ProtocolError";
}

/** The peer understood a call and refused it. Nomad's errors are plain text; only streaming calls add a status. */
export class RemoteError extends Error {
  override readonly name: string = "RemoteError";
  /** An HTTP status. Throw a `RemoteError` with one from a streaming handler to pass it on. */
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

export function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}
