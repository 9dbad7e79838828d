import type { Call } from "../route.ts";
import { schedulerOf } from "./lookup.ts";

/** A summary follows from the allocations, so there is nothing to mend. */
export function reconcileSummaries(call: Call): void {
  schedulerOf(call);
}
