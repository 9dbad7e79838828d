import { setImmediate as nextTurn } from "node:timers/promises";
import type { Output } from "../../access/stream.ts";
import type { StreamEvent } from "../../wire/events.ts";
import { Outbox } from "../outbox.ts";
import type { ApiContext } from "../route.ts";
import { subscribe } from "./feed.ts";

export interface EventRequest {
  readonly wants: (event: StreamEvent) => boolean;
  /** The first index to send, or 0 for the recent past. */
  readonly index: number;
  /** The device that holds the data folder, which a node's record names. */
  readonly volume: string;
}

const HEARTBEAT_MS = 10_000;
/** As many as Nomad's buffer holds by default. */
const RECENT_INDEXES = 100;
const EVENTS_PER_LINE = 64;
const MOST_BEHIND = 5000;

/** Sends lines of JSON until the reader leaves, or falls too far behind. */
export async function sendEvents(
  agent: ApiContext,
  { wants, index, volume }: EventRequest,
  output: Output,
  mostBehind: number = MOST_BEHIND,
): Promise<void> {
  const outbox = new Outbox<StreamEvent>();
  const writeLine = (line: object): Promise<void> => output.write(Buffer.from(`${JSON.stringify(line)}\n`));
  let firstLost: number | undefined;
  const { past, leave } = subscribe(agent, volume, (events) => {
    if (outbox.size < mostBehind) {
      for (const event of events) if (wants(event)) outbox.add(event);
      return;
    }
    firstLost = outbox.clear()[0]?.Index;
    leave();
    agent.log.warn("dropped a reader of the event stream that had stalled", { events_behind: mostBehind });
  });
  try {
    const first = index || agent.state.index() - RECENT_INDEXES;
    let events = past.splice(0).filter((event) => event.Index >= first && wants(event));
    await writeLine({});
    while (!output.signal.aborted) {
      for (const line of linesOf(events)) {
        if (output.signal.aborted) return;
        await writeLine(line);
        await nextTurn();
      }
      if (firstLost !== undefined) {
        const problem = `This reader fell ${mostBehind} events behind, and was dropped. Ask again with index=${firstLost}`;
        return await writeLine({ Error: problem });
      }
      events = await outbox.take(HEARTBEAT_MS, output.signal);
      if (events.length === 0) await writeLine({});
    }
  } finally {
    leave();
  }
}

function* linesOf(events: readonly StreamEvent[]): Generator<object> {
  let Events: object[] = [];
  for (const [place, { payload, ...event }] of events.entries()) {
    Events.push({ ...event, Payload: payload() });
    if (Events.length < EVENTS_PER_LINE && events[place + 1]?.Index === event.Index) continue;
    yield { Index: event.Index, Events };
    Events = [];
  }
}
