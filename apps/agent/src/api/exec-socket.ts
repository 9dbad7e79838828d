import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { boolean, nullish, number, object, string } from "valibot";
import { type WebSocket, WebSocketServer } from "ws";
import { type ExecCommand, type ExecInput, startExec } from "../access/exec.ts";
import type { Output } from "../access/stream.ts";
import { messageOf } from "../model/errors.ts";
import type { RunningAllocation } from "../ports/node-runner.ts";
import { checked } from "./body.ts";
import type { ApiLimits } from "./limits.ts";

export interface Handshake {
  readonly request: IncomingMessage;
  readonly socket: Duplex;
  readonly head: Buffer;
}

const CLOSE = { normal: 1000, badFrame: 1007, failure: 1011 } as const;
const LONGEST_REASON_BYTES = 123;
const PING_MS = 5000;

const InputFrame = object({
  stdin: nullish(object({ data: nullish(string()), close: nullish(boolean()) })),
  tty_size: nullish(object({ height: nullish(number(), 0), width: nullish(number(), 0) })),
});

export function serveExec(
  handshake: Handshake,
  running: RunningAllocation,
  command: ExecCommand,
  limits: ApiLimits,
): void {
  const server = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: limits.execFrameBytes });
  server.handleUpgrade(handshake.request, handshake.socket, handshake.head, (peer) => {
    const gone = new AbortController();
    // While input is paused nothing is read, so only a write can show that the caller has vanished.
    const pings = setInterval(() => peer.isPaused && peer.ping(), PING_MS);
    peer.on("error", () => gone.abort());
    peer.on("close", () => {
      clearInterval(pings);
      gone.abort();
    });
    const close = (code: number, reason: string): void => {
      gone.abort();
      peer.resume();
      const short = shorten(reason);
      // A close frame has room for only the start of a long reason.
      if (short !== reason)
        peer.send(JSON.stringify({ stderr: { data: Buffer.from(`${reason}\n`).toString("base64") } }));
      peer.close(code, short);
    };
    const started = startExec(running, command, outputTo(peer, gone.signal, limits.stalledReaderMs));
    started
      .then((channel) => channel.done)
      .then(
        () => close(CLOSE.normal, ""),
        (error) => close(CLOSE.failure, messageOf(error)),
      );

    let waiting = 0;
    peer.on("message", async (message) => {
      if (gone.signal.aborted) return;
      waiting++;
      peer.pause();
      try {
        const channel = await started.catch(() => undefined);
        await channel?.input(decode(String(message)));
      } catch (error) {
        close(CLOSE.badFrame, messageOf(error));
      }
      if (--waiting === 0) peer.resume();
    });
  });
}

function outputTo(peer: WebSocket, signal: AbortSignal, stalledMs: number): Output {
  const write = (payload: Uint8Array): Promise<void> =>
    new Promise((resolve) => {
      const timer = setTimeout(() => peer.terminate(), stalledMs);
      peer.send(payload, { binary: false }, () => resolve(clearTimeout(timer)));
    });
  return { signal, write };
}

function decode(message: string): ExecInput {
  const { stdin, tty_size: size } = checked(InputFrame, JSON.parse(message), "frame");
  return {
    data: Buffer.from(stdin?.data ?? "", "base64"),
    close: stdin?.close ?? false,
    size: size ? { rows: size.height, columns: size.width } : undefined,
  };
}

function shorten(reason: string): string {
  return reason.slice(0, new TextEncoder().encodeInto(reason, new Uint8Array(LONGEST_REASON_BYTES)).read);
}
