import type { Channel, Message } from "./channel.ts";
import { RemoteError } from "./errors.ts";

/** Either end of a streaming call. Nomad's callee sends `{ Payload }` messages; only exec's caller sends any. */
export interface StreamingCall {
  /** Aborted once the peer has closed the call or the connection is lost. */
  readonly signal: AbortSignal;
  /** Resolves once the peer has had room for it. */
  send(message: object): Promise<void>;
  /**
   * The next message, or `undefined` at the end. `Payload` and `Data` fields are bytes. An error from the callee is
   * thrown as a `RemoteError`.
   */
  receive(): Promise<Message | undefined>;
  close(): Promise<void>;
}

export function streamingCall(channel: Channel): StreamingCall {
  return {
    signal: channel.stream.peerDone,
    send: (message) => channel.send([message]),
    async receive() {
      const message = await channel.receive(["Payload", "Data"]);
      const error = message?.Error as { Message?: string; Code?: number | null } | null | undefined;
      if (error) throw new RemoteError(String(error.Message), error.Code ?? undefined);
      return message;
    },
    close: () => channel.stream.close(),
  };
}
