import { EngineRefusal } from "./engine.ts";

export type StreamName = "stdout" | "stderr";

export interface Frame {
  readonly stream: StreamName;
  readonly bytes: Buffer;
}

const HEADER_BYTES = 8;
const STDERR = 2;
const ENGINE_ERROR = 3;

/** Takes apart the engine's framing of two streams in one: a stream's number, a length, then the bytes. */
export class FrameSplitter {
  #rest: Buffer = Buffer.alloc(0);

  /** Throws what the engine sends in place of output when it cannot read on. */
  *push(chunk: Buffer): Generator<Frame> {
    this.#rest = this.#rest.length > 0 ? Buffer.concat([this.#rest, chunk]) : chunk;
    while (this.#rest.length >= HEADER_BYTES) {
      const end = HEADER_BYTES + this.#rest.readUInt32BE(4);
      if (end > this.#rest.length) return;
      const [kind, bytes] = [this.#rest[0], this.#rest.subarray(HEADER_BYTES, end)];
      this.#rest = this.#rest.subarray(end);
      if (kind === ENGINE_ERROR) throw new EngineRefusal(bytes.toString().trim(), 500);
      yield { stream: kind === STDERR ? "stderr" : "stdout", bytes };
    }
  }
}
