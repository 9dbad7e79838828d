import type { Output } from "./stream.ts";

export interface Collector extends Output {
  readonly payloads: Buffer[];
  text(): string;
  /** Without heartbeats. */
  frames(): Record<string, unknown>[];
  abort(): void;
}

/** An output that keeps what it is sent. Each write waits for `room`. */
export function collector(room?: Promise<unknown>): Collector {
  const payloads: Buffer[] = [];
  const gone = new AbortController();
  return {
    payloads,
    signal: gone.signal,
    abort: () => gone.abort(),
    text: () => Buffer.concat(payloads).toString(),
    frames: () => payloads.map(String).flatMap((text) => (text === "{}" ? [] : [JSON.parse(text)])),
    async write(payload) {
      payloads.push(Buffer.from(payload));
      await room;
    },
  };
}
