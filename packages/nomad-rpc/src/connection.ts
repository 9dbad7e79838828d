import type { Duplex } from "node:stream";
import { Channel, type Message, Mode } from "./channel.ts";
import { asError, RemoteError } from "./errors.ts";
import { type Handlers, serve } from "./serve.ts";
import { type StreamingCall, streamingCall } from "./streaming-call.ts";
import { Session } from "./yamux/session.ts";
import type { Stream } from "./yamux/stream.ts";

export interface ConnectionOptions {
  readonly handlers?: Handlers;
  /** A larger message ends the connection. The default is 64 MiB. */
  readonly maxMessageBytes?: number;
  /** How often the peer is pinged, and how long it has to answer. The default is 10 seconds. */
  readonly keepAliveMs?: number;
}

export interface CallOptions {
  /** The default is 30 seconds. Give a blocking query more than its `MaxQueryTime`. */
  readonly timeoutMs?: number;
  /** Ends the wait for an answer, and frees the call's stream. */
  readonly signal?: AbortSignal;
  /** Fields of these names, anywhere in the reply of a `call`, arrive as bytes and not as text. */
  readonly byteFields?: readonly string[];
}

/** A connection on which both sides make calls, any number at once. */
export interface Connection {
  /** Rejects with a `RemoteError` if the peer refuses, and with another error if no answer came. */
  call<Reply = Message>(method: string, args: object, options?: CallOptions): Promise<Reply>;
  /** The time limit is for the peer to accept the call. Close it when done. */
  stream(method: string, args: object, options?: CallOptions): Promise<StreamingCall>;
  /** Resolves with the reason. */
  readonly closed: Promise<Error>;
  close(): void;
}

export function createConnection(socket: Duplex, side: "client" | "server", options: ConnectionOptions): Connection {
  const { handlers = {}, maxMessageBytes = 64 * 2 ** 20, keepAliveMs = 10_000 } = options;
  const channelOn = (stream: Stream): Channel =>
    new Channel(stream, { maxMessageBytes, onProtocolError: (error) => session.close(error) });
  const onStream = (stream: Stream): void => void serve(channelOn(stream), handlers);
  const session = new Session(socket, { side, keepAliveMs, onStream });

  /** Each call has a stream of its own, since Nomad serves the calls on one stream in turn. */
  async function exchange<T>(
    method: string,
    { timeoutMs = 30_000, signal }: CallOptions,
    talk: (channel: Channel) => Promise<T>,
  ): Promise<T> {
    signal?.throwIfAborted();
    const stream = session.open();
    const abort = (): void => stream.reset(asError(signal?.reason));
    signal?.addEventListener("abort", abort);
    const timer = setTimeout(() => stream.reset(new Error(`${method} got no answer in ${timeoutMs} ms`)), timeoutMs);
    try {
      return await talk(channelOn(stream));
    } catch (error) {
      void stream.close();
      throw error;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    }
  }

  return {
    call: <Reply>(method: string, args: object, options: CallOptions = {}) =>
      exchange(method, options, async (channel) => {
        await channel.send([{ ServiceMethod: method, Seq: 0 }, args], Mode.calls);
        await expectConsent(channel, method);
        const reply = await channel.expect(`the reply to ${method}`, options.byteFields);
        void channel.stream.close();
        return reply as Reply;
      }),
    stream: (method, args, options = {}) =>
      exchange(method, options, async (channel) => {
        await channel.send([{ Method: method }], Mode.streamingCall);
        await expectConsent(channel, method);
        await channel.send([args]);
        return streamingCall(channel);
      }),
    closed: session.closed,
    close: () => session.close(new Error("the connection was closed")),
  };
}

async function expectConsent(channel: Channel, method: string): Promise<void> {
  const header = await channel.expect(`the reply to ${method}`);
  if (header.Error) throw new RemoteError(String(header.Error));
}
