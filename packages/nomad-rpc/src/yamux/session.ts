import type { Duplex } from "node:stream";
import { ByteQueue } from "../byte-queue.ts";
import { asError, ProtocolError } from "../errors.ts";
import { decodeHeader, encodeFrame, Flag, HEADER_BYTES, type Header, Type } from "./frame.ts";
import { Stream } from "./stream.ts";

export interface SessionOptions {
  /** The client opens the streams with odd ids. */
  readonly side: "client" | "server";
  readonly onStream: (stream: Stream) => void;
  /** A peer is pinged this often, and given up when it is silent for a whole interval after a ping. */
  readonly keepAliveMs: number;
}

/** With full windows, these hold 256 MiB. The peer's streams past the limit are reset. */
export const MAX_STREAMS = 1024;
/** Data waits for the socket, so only a peer that asks for answers and never reads them gets near this. */
const MAX_UNSENT_BYTES = 128 * 2 ** 20;

/** Many streams over one socket, by the yamux specification. */
export class Session {
  /** Resolves with the reason. */
  readonly closed: Promise<Error>;
  readonly #socket: Duplex;
  readonly #options: SessionOptions;
  readonly #streams = new Map<number, Stream>();
  readonly #inbox = new ByteQueue();
  readonly #keepAlive: NodeJS.Timeout;
  #nextId: number;
  #awaitingAnswer = false;
  #failure: Error | undefined;
  #announceClosed: (reason: Error) => void = () => {};

  constructor(socket: Duplex, options: SessionOptions) {
    this.#socket = socket;
    this.#options = options;
    this.#nextId = options.side === "client" ? 1 : 2;
    this.closed = new Promise((resolve) => {
      this.#announceClosed = resolve;
    });
    // The immediate lets an event loop that was stalled read the answer before it judges the peer.
    this.#keepAlive = setInterval(() => setImmediate(() => this.#ping()), options.keepAliveMs).unref();
    socket.on("data", (chunk: Buffer) => this.#receive(chunk));
    socket.on("error", (error) => this.close(error));
    for (const event of ["end", "close"])
      socket.on(event, () => this.close(new Error("the peer closed the connection")));
  }

  open(): Stream {
    if (this.#nextId > 0xffff_ffff) this.close(new Error("the connection has used up its stream ids"));
    if (this.#failure) throw this.#failure;
    const streamId = this.#nextId;
    this.#nextId += 2;
    return this.#add(streamId, Flag.syn);
  }

  close(reason: Error): void {
    if (this.#failure) return;
    this.#failure = reason;
    clearInterval(this.#keepAlive);
    this.#socket.destroy();
    for (const stream of this.#streams.values()) stream.fail(reason);
    this.#announceClosed(reason);
  }

  #add(streamId: number, flags: number): Stream {
    const stream = new Stream({
      send: (header, body) => this.#send({ ...header, streamId }, body),
      forget: () => this.#streams.delete(streamId),
    });
    this.#streams.set(streamId, stream);
    void this.#send({ type: Type.window, flags, streamId, length: 0 });
    return stream;
  }

  #send(header: Header, body?: Uint8Array): Promise<void> {
    if (this.#socket.writableLength > MAX_UNSENT_BYTES) this.close(new ProtocolError("the peer does not read"));
    if (this.#failure) return Promise.resolve();
    // A failed write is reported by the socket's error event.
    return new Promise((resolve) => this.#socket.write(encodeFrame(header, body), () => resolve()));
  }

  #ping(): void {
    if (this.#awaitingAnswer) this.close(new Error(`the peer was silent for ${this.#options.keepAliveMs} ms`));
    this.#awaitingAnswer = true;
    void this.#send({ type: Type.ping, flags: Flag.syn, streamId: 0, length: 0 });
  }

  #receive(chunk: Buffer): void {
    this.#awaitingAnswer = false;
    this.#inbox.push(chunk);
    try {
      while (this.#inbox.bytes.length >= HEADER_BYTES && !this.#failure) {
        const header = decodeHeader(this.#inbox.bytes);
        const size = HEADER_BYTES + (header.type === Type.data ? header.length : 0);
        if (this.#inbox.bytes.length < size) return;
        this.#dispatch(header, this.#inbox.take(size).subarray(HEADER_BYTES));
      }
    } catch (error) {
      this.close(asError(error));
    }
  }

  #dispatch(header: Header, body: Buffer): void {
    const { type, flags, streamId } = header;
    if (type === Type.goAway) this.close(new Error("the peer is going away"));
    else if (type === Type.ping) {
      if (flags & Flag.syn) void this.#send({ ...header, flags: Flag.ack });
    } else {
      if (flags & Flag.syn) this.#accept(streamId);
      // A frame for a stream that we have closed may still have been on its way.
      this.#streams.get(streamId)?.receive(header, body);
    }
  }

  #accept(streamId: number): void {
    if (streamId % 2 === this.#nextId % 2 || this.#streams.has(streamId)) {
      throw new ProtocolError(`the peer may not open stream ${streamId}`);
    }
    if (this.#streams.size < MAX_STREAMS) this.#options.onStream(this.#add(streamId, Flag.ack));
    else void this.#send({ type: Type.window, flags: Flag.reset, streamId, length: 0 });
  }
}
