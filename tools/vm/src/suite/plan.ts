import { type Target, targetName } from "../machine/layouts.ts";
import { UsageError } from "../programs.ts";
import type { TestFile } from "./discover.ts";

/** Files that run one after another in the same guest. */
export interface Batch {
  readonly target: Target;
  readonly files: readonly TestFile[];
}

export interface Selection {
  readonly full: boolean;
  /** Only these guests, from either header line. */
  readonly only: readonly Target[];
}

export function planBatches(files: readonly TestFile[], { full, only }: Selection): Batch[] {
  const batches = new Map<string, { target: Target; files: TestFile[] }>();
  for (const file of files) {
    const { header } = file;
    if (header.ci.length + header.full.length === 0) {
      throw new UsageError(`${file.name} would never run: start it with "// ci: LAYOUT..." or "// full: LAYOUT..."`);
    }
    for (const target of full || only.length > 0 ? [...header.ci, ...header.full] : header.ci) {
      const name = targetName(target);
      if (only.length > 0 && !only.some((wanted) => targetName(wanted) === name)) continue;
      const alone = header.fresh || header.boots > 1;
      const key = JSON.stringify([name, header.hardware, alone && file.name]);
      const batch = batches.get(key) ?? { target, files: [] };
      if (!batch.files.includes(file)) batch.files.push(file);
      batches.set(key, batch);
    }
  }
  // The longest first, so that parallel guests end at about the same time.
  return [...batches.values()].sort((a, b) => b.files.length - a.files.length);
}
