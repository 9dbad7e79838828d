import type { FileHandle } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";

/** Where a stream goes: an HTTP reply, or an RPC stream. */
export interface Output {
  /** Aborted when the reader has gone. */
  readonly signal: AbortSignal;
  /** Resolves when there is room for more, or the reader has gone. An empty payload only says that all is well. */
  write(payload: Uint8Array): Promise<void>;
}

export interface StreamRequest {
  /** With `end`, `offset` counts back from the end. */
  readonly origin: "start" | "end";
  readonly offset: number;
  readonly follow: boolean;
  /** Raw bytes in place of Nomad's JSON frames. */
  readonly plain: boolean;
}

const CHUNK_BYTES = 64 * 1024;
const HEARTBEAT_MS = 1000;
const POLL_MS = { shortest: 10, longest: 250 } as const;

/** Turns file contents into Nomad's stream frames, no faster than the reader takes them. */
export class FrameWriter {
  readonly #output: Output;
  readonly #plain: boolean;
  #wroteAtMs = Number.NEGATIVE_INFINITY;
  #pollMs: number = POLL_MS.shortest;
  #spare: Buffer | undefined;

  constructor(output: Output, plain: boolean) {
    this.#output = output;
    this.#plain = plain;
  }

  get wanted(): boolean {
    return !this.#output.signal.aborted;
  }

  /** Sends from `offset` to the end of the file, or to `end`, and returns the position reached. */
  async copy(file: FileHandle, name: string, offset: number, end: number = Number.POSITIVE_INFINITY): Promise<number> {
    let position = offset;
    while (this.wanted && position < end) {
      this.#spare ??= Buffer.allocUnsafe(CHUNK_BYTES);
      const { bytesRead, buffer } = await file.read(this.#spare, 0, Math.min(CHUNK_BYTES, end - position), position);
      if (bytesRead === 0) break;
      position += bytesRead;
      this.#pollMs = POLL_MS.shortest;
      const data = buffer.subarray(0, bytesRead);
      if (this.#plain) await this.#write(Buffer.from(data));
      else await this.#frame({ Data: data.toString("base64"), File: name, Offset: position });
    }
    return position;
  }

  event(name: string, event: "file deleted" | "file truncated"): Promise<void> {
    return this.#frame({ File: name, FileEvent: event });
  }

  /** Waits a little for more. It polls, since inotify watches are scarce and older kernels raise none for `splice`. */
  async idle(): Promise<void> {
    if (performance.now() - this.#wroteAtMs >= HEARTBEAT_MS) await this.#frame({});
    await sleep(this.#pollMs);
    this.#pollMs = Math.min(POLL_MS.longest, this.#pollMs * 2);
  }

  #frame(frame: object): Promise<void> {
    return this.#write(Buffer.from(this.#plain ? "" : JSON.stringify(frame)));
  }

  #write(payload: Uint8Array): Promise<void> {
    this.#wroteAtMs = performance.now();
    return this.#output.write(payload);
  }
}
