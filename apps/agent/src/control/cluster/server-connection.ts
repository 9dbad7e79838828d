import { sleep } from "@cgwarden/core";
import type { CallOptions, Message } from "@cgwarden/nomad-rpc";
import { messageOf } from "../../model/errors.ts";
import type { NodeContext } from "../../ports/context.ts";

/** One connection to one server. */
export interface ServerConnection {
  /** Aborted when the connection has ended. */
  readonly signal: AbortSignal;
  readonly secretId: string;
  /** Adds the region, and the node's own token unless `args` has an `AuthToken`. */
  call<Reply = Message>(method: string, args: object, timeoutMs?: number, options?: CallOptions): Promise<Reply>;
}

/** A call over whichever connection there is, or comes next. */
export type Ask = <Reply>(method: string, args: object, signal: AbortSignal, options?: CallOptions) => Promise<Reply>;

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 10_000;

/** Doubles with each failure. Half of it is random, so that the nodes of a cluster do not all return at once. */
export function backoffMs(failures: number, longestMs = LONGEST_RETRY_MS, random: () => number = Math.random): number {
  const ceiling = Math.min(longestMs, FIRST_RETRY_MS * 2 ** (failures - 1));
  return (ceiling * (1 + random())) / 2;
}

/** Repeats `step` until the connection ends. A failure is logged and retried: only the heartbeat gives a connection up. */
export async function repeatOn(
  server: ServerConnection,
  { clock, log }: Pick<NodeContext, "clock" | "log">,
  what: string,
  step: () => Promise<void>,
): Promise<void> {
  for (let failures = 0; !server.signal.aborted; ) {
    try {
      await step();
      failures = 0;
    } catch (error) {
      if (server.signal.aborted) return;
      log.warn(`Cannot ${what}; trying again`, { error: messageOf(error) });
      await sleep(clock, backoffMs(++failures), server.signal);
    }
  }
}
