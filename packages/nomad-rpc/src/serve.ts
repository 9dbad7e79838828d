import { type Channel, type Message, Mode } from "./channel.ts";
import { asError, RemoteError } from "./errors.ts";
import { type StreamingCall, streamingCall } from "./streaming-call.ts";

/** What the peer may call, by method name. What a handler throws reaches the caller as text. */
export interface Handlers {
  readonly calls?: Readonly<Record<string, (args: Message) => object | Promise<object>>>;
  /** The call is closed when the handler returns. */
  readonly streams?: Readonly<Record<string, (args: Message, call: StreamingCall) => Promise<void>>>;
}

/** Answers whatever comes on a stream that the peer opened. Every call gets an answer: Nomad's CLI hangs without. */
export async function serve(channel: Channel, handlers: Handlers): Promise<void> {
  try {
    const mode = await channel.receiveMode();
    if (mode === Mode.calls) await serveCalls(channel, handlers);
    if (mode === Mode.streamingCall) await serveStreamingCall(channel, handlers);
    await channel.stream.close();
  } catch (error) {
    // Only the stream itself fails this way, which leaves no way to tell the caller.
    channel.stream.reset(asError(error));
  }
}

async function serveCalls(channel: Channel, { calls }: Handlers): Promise<void> {
  for (let header = await channel.receive(); header; header = await channel.receive()) {
    const { ServiceMethod, Seq } = header;
    const args = await channel.expect("a call's arguments");
    try {
      const handler = lookUp(calls, ServiceMethod);
      if (!handler) throw new Error(`this node does not support ${ServiceMethod}`);
      await channel.send([{ ServiceMethod, Seq, Error: "" }, await handler(args)]);
    } catch (error) {
      await channel.send([{ ServiceMethod, Seq, Error: asError(error).message || "unknown error" }, {}]);
    }
  }
}

async function serveStreamingCall(channel: Channel, { streams }: Handlers): Promise<void> {
  const { Method } = await channel.expect("a method's name");
  const handler = lookUp(streams, Method);
  await channel.send([{ Error: handler ? "" : `this node does not support ${Method}` }]);
  if (!handler) return;
  const args = await channel.expect("a call's arguments");
  try {
    await handler(args, streamingCall(channel));
  } catch (error) {
    const Code = (error instanceof RemoteError && error.status) || 500;
    await channel.send([{ Error: { Message: asError(error).message, Code } }]);
  }
}

function lookUp<T>(table: Readonly<Record<string, T>> | undefined, name: unknown): T | undefined {
  return table && typeof name === "string" && Object.hasOwn(table, name) ? table[name] : undefined;
}
