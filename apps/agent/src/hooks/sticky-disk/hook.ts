import { sleep } from "@cgwarden/core";
import type { Allocation } from "../../model/allocation.ts";
import { messageOf, UserError } from "../../model/errors.ts";
import { groupOf } from "../../model/placed-task.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";
import type { Hook, SavedState, SharedScope } from "../../ports/hook.ts";

/** Long enough for the other node's agent to restart. */
const PATIENCE_MS = 120_000;
const LONGEST_PAUSE_MS = 10_000;

/** Gives an allocation its predecessor's `alloc/data` and `local` folders, once, before any of its tasks runs. */
export function createStickyDiskHook(context: FeatureContext, scope: SharedScope, saved: SavedState): Hook {
  const tell = (Type: string, DisplayMessage: string): void => scope.emit({ Type, DisplayMessage, Details: {} });

  async function takeData(signal: AbortSignal): Promise<void> {
    const lineage = scope.lineage();
    let isHere = false;
    // The newest first: one that never ran may have taken a part already.
    for (const { PreviousAllocation: id } of lineage)
      isHere = !id || (await context.folders.inherit(scope.allocation.ID, scope.taskFolders(), id));
    const heir = lineage.at(-1) as Allocation;
    if (!heir.PreviousAllocation) return;
    const problem = isHere ? undefined : await fetchData(heir, signal);
    if (problem) tell("Data Not Kept", `The data of ${heir.PreviousAllocation} is not here, as ${problem}`);
    else tell("Data Kept", `Took over the data of ${heir.PreviousAllocation}${isHere ? "" : " from its node"}`);
  }

  /** Gives the reason if it cannot. As in Nomad, the tasks then start without. */
  async function fetchData(heir: Allocation, signal: AbortSignal): Promise<string | undefined> {
    const { otherNodes, folders, clock } = context;
    if (!otherNodes) return "it has been collected";
    if (!groupOf(scope.allocation).EphemeralDisk.Migrate) return "it is not on this node, and migrate is not set";
    let giveUpAtMs: number | undefined;
    for (let pauseMs = 500; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
      try {
        const archive = await otherNodes.fetchData(heir, signal);
        await folders.unpack(scope.allocation.ID, scope.taskFolders(), heir.PreviousAllocation ?? "", archive);
        return undefined;
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof UserError) return error.message;
        if (giveUpAtMs === undefined) tell("Data Delayed", `Cannot fetch the data; trying again: ${messageOf(error)}`);
        giveUpAtMs ??= clock.now() + PATIENCE_MS;
        if (clock.now() >= giveUpAtMs) return `fetching it failed: ${messageOf(error)}`;
      }
      await sleep(clock, pauseMs, signal);
    }
  }

  return {
    async prestart(_earlier, signal) {
      if (scope.hasRun()) return {};
      if (saved.get() === undefined) await takeData(signal);
      // It only spares a second fetch, so a full disk need not fail the start. The write is retried and logged.
      await saved.set("done").catch(() => {});
      return {};
    },
  };
}
