import type { Call } from "../route.ts";
import { schedulerOf } from "./lookup.ts";

/** A summary is counted from the allocations, and never stored, so there is none that could have drifted. */
export function reconcileSummaries(call: Call): void {
  schedulerOf(call);
}
