import { ByteQueue } from "../byte-queue.ts";
import { ProtocolError } from "../errors.ts";
import { Flag, type Header, Type, WINDOW_BYTES } from "./frame.ts";

/** A stream's view of its session. */
export interface Carrier {
  /** Resolves once the frame has left, or cannot. */
  send(header: Omit<Header, "streamId">, body?: Uint8Array): Promise<void>;
  forget(): void;
}

/** Short frames keep a bulk transfer from delaying a heartbeat. */
const FRAME_BYTES = 64 * 1024;

/** One ordered byte stream in each direction. The peer may send only as fast as `read` is called. */
export class Stream {
  readonly #carrier: Carrier;
  readonly #inbox = new ByteQueue();
  readonly #peerDone = new AbortController();
  #waiters: (() => void)[] = [];
  #writes: Promise<unknown> = Promise.resolve();
  #sendCredit = WINDOW_BYTES;
  #receiveCredit = WINDOW_BYTES;
  #ended = false;
  #failure: Error | undefined;

  constructor(carrier: Carrier) {
    this.#carrier = carrier;
  }

  /** Aborted once the peer has closed its side, or the stream has failed. */
  get peerDone(): AbortSignal {
    return this.#peerDone.signal;
  }

  /** All that has arrived, or `undefined` at the end. */
  async read(): Promise<Buffer | undefined> {
    while (this.#inbox.bytes.length === 0 && !this.#ended) {
      if (this.#failure) throw this.#failure;
      await this.#change();
    }
    const chunk = this.#inbox.take(WINDOW_BYTES);
    const owed = WINDOW_BYTES - this.#receiveCredit;
    if (owed >= WINDOW_BYTES / 2 && !this.peerDone.aborted) {
      this.#receiveCredit = WINDOW_BYTES;
      void this.#carrier.send({ type: Type.window, flags: 0, length: owed });
    }
    return chunk.length > 0 ? chunk : undefined;
  }

  /** Resolves once all of `bytes` has been sent. Concurrent writes go out whole and in order. */
  write(bytes: Uint8Array): Promise<void> {
    const written = this.#writes.then(() => this.#send(bytes));
    this.#writes = written.catch(() => {});
    return written;
  }

  /** Ends the stream after the writes so far. What the peer still sends is dropped. */
  async close(): Promise<void> {
    await this.#writes;
    this.#finish(Flag.fin, new Error("the stream is closed"));
  }

  reset(reason: Error): void {
    this.#finish(Flag.reset, reason);
  }

  /** For the session: a frame has come for this stream. */
  receive({ type, flags, length }: Header, body: Buffer): void {
    if (type === Type.window) this.#sendCredit += length;
    this.#receiveCredit -= body.length;
    if (this.#receiveCredit < 0) throw new ProtocolError("the peer sent more than a stream's window allows");
    this.#inbox.push(body);
    if (flags & Flag.fin) {
      this.#ended = true;
      this.#peerDone.abort();
    }
    if (flags & Flag.reset) this.fail(new Error("the peer reset the stream"));
    this.#wake();
  }

  /** Ends the stream without telling the peer. */
  fail(reason: Error): void {
    this.#failure ??= reason;
    this.#carrier.forget();
    this.#peerDone.abort();
    this.#wake();
  }

  #finish(flags: number, reason: Error): void {
    if (this.#failure) return;
    void this.#carrier.send({ type: Type.window, flags, length: 0 });
    this.fail(reason);
  }

  async #send(bytes: Uint8Array): Promise<void> {
    for (let at = 0; at < bytes.length; ) {
      if (this.#failure) throw this.#failure;
      const part = bytes.subarray(at, at + Math.min(this.#sendCredit, FRAME_BYTES));
      at += part.length;
      this.#sendCredit -= part.length;
      if (part.length > 0) await this.#carrier.send({ type: Type.data, flags: 0, length: part.length }, part);
      // Nomad never closes only one direction: a peer that has closed will grant nothing more.
      else if (this.#ended) this.reset(new Error("the peer closed the stream"));
      else await this.#change();
    }
  }

  #change(): Promise<void> {
    return new Promise((resolve) => this.#waiters.push(resolve));
  }

  #wake(): void {
    for (const waiter of this.#waiters.splice(0)) waiter();
  }
}
