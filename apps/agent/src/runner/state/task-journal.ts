import type { Clock } from "@cgwarden/core";
import type { EventDraft, TaskEvent, TaskState } from "../../model/allocation.ts";
import type { TaskRecord } from "./record.ts";

const EVENTS_KEPT = 10;

/** Adds an event to the record's state. The state is replaced, never changed, so that readers may keep the old one. */
export function recordEvent(
  record: TaskRecord,
  draft: EventDraft,
  clock: Clock,
  change?: Partial<TaskState>,
): TaskEvent {
  const event = { ...draft, atMs: clock.now() };
  const { Events, Failed } = record.state;
  record.state = {
    ...record.state,
    ...change,
    Failed: Failed || Boolean(event.FailsTask),
    Events: [...Events.slice(1 - EVENTS_KEPT), event],
  };
  return event;
}
