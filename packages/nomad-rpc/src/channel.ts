import { BoundaryFinder } from "./boundary.ts";
import { ByteQueue } from "./byte-queue.ts";
import { decodeValue, encodeValue } from "./codec.ts";
import { ProtocolError } from "./errors.ts";
import type { Stream } from "./yamux/stream.ts";

/** A Go struct: a map by field name. A field that is absent is zero. */
export type Message = Readonly<Record<string, unknown>>;

/** The first byte of a connection or of a stream. */
export const Mode = { calls: 0x01, tls: 0x04, streamingCall: 0x05, yamux: 0x06 } as const;

export interface ChannelOptions {
  readonly maxMessageBytes: number;
  readonly onProtocolError: (error: ProtocolError) => void;
}

/** Messages over one stream. */
export class Channel {
  readonly stream: Stream;
  readonly #options: ChannelOptions;
  readonly #inbox = new ByteQueue();

  constructor(stream: Stream, options: ChannelOptions) {
    this.stream = stream;
    this.#options = options;
  }

  send(messages: readonly object[], mode?: number): Promise<void> {
    return this.stream.write(
      Buffer.concat([Buffer.from(mode === undefined ? [] : [mode]), ...messages.map(encodeValue)]),
    );
  }

  async receiveMode(): Promise<number | undefined> {
    return (await this.#fill()) ? this.#inbox.take(1)[0] : undefined;
  }

  /** The next message, or `undefined` once the peer has closed the stream. */
  async receive(byteKeys?: readonly string[]): Promise<Message | undefined> {
    try {
      const finder = new BoundaryFinder(this.#options.maxMessageBytes);
      for (;;) {
        const size = finder.find(this.#inbox.bytes);
        if (size !== undefined) return asMessage(decodeValue(this.#inbox.take(size), byteKeys));
        if (await this.#fill()) continue;
        if (this.#inbox.bytes.length > 0) throw new Error("the stream ended inside a message");
        return undefined;
      }
    } catch (error) {
      if (error instanceof ProtocolError) this.#options.onProtocolError(error);
      throw error;
    }
  }

  async expect(what: string, byteKeys?: readonly string[]): Promise<Message> {
    const message = await this.receive(byteKeys);
    if (message === undefined) throw new Error(`the stream ended before ${what}`);
    return message;
  }

  async #fill(): Promise<boolean> {
    const chunk = await this.stream.read();
    if (chunk) this.#inbox.push(chunk);
    return chunk !== undefined;
  }
}

function asMessage(value: unknown): Message {
  if (value === null) return {};
  if (typeof value !== "object" || Array.isArray(value)) throw new ProtocolError("a message is not a map");
  return value as Message;
}
