import { sleep } from "@cgwarden/core";
import type { EventDraft } from "../model/allocation.ts";
import { messageOf } from "../model/errors.ts";
import type { RunnerContext } from "./options.ts";
import { events } from "./state/task-events.ts";

const LONGEST_RETRY_MS = 30_000;

/** Stopped means empty, so a step towards that is repeated until it works, and each new failure is an event. */
export async function persistently(
  { clock, detached }: Pick<RunnerContext, "clock" | "detached">,
  owner: { emit(event: EventDraft): void },
  step: () => Promise<unknown>,
): Promise<void> {
  let reported: string | undefined;
  for (let delayMs = 100; ; delayMs = Math.min(2 * delayMs, LONGEST_RETRY_MS)) {
    detached.throwIfAborted();
    try {
      await step();
      return;
    } catch (error) {
      if (messageOf(error) !== reported) owner.emit(events.cleanupFailure(messageOf(error)));
      reported = messageOf(error);
    }
    await sleep(clock, delayMs, detached);
  }
}
