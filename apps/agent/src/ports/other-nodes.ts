import type { Readable } from "node:stream";
import type { Allocation } from "../model/allocation.ts";

/** The rest of a cluster. */
export interface OtherNodes {
  /**
   * Resolves once that allocation has ended or its node is lost, or `signal` aborts. It asks until it knows, and calls
   * `onWait` if it finds it alive.
   */
  whenEnded(allocationId: string, signal: AbortSignal, onWait: () => void): Promise<void>;
  /** The data of `heir`'s predecessor, as a tar archive. A `UserError` says that asking again is no use. */
  fetchData(heir: Allocation, signal: AbortSignal): Promise<Readable>;
}
