import assert from "node:assert/strict";
import { type CgroupBackend, type Clock, sleep, type TreeOptions } from "@cgwarden/core";
import type { StartWorkload } from "./workload.ts";

export interface Context<Backend extends CgroupBackend = CgroupBackend> {
  /** Opened on a parent of this case's own. */
  readonly cgroups: Backend;
  /** Opens the same parent as another owner would. */
  openAgain(options?: TreeOptions): Promise<Backend>;
  readonly start: StartWorkload;
  readonly disk: { readonly major: number; readonly minor: number };
  /** The parent's cores: three or more. */
  readonly all: readonly [number, number, number, ...number[]];
  until(what: string, condition: () => boolean | Promise<boolean>): Promise<void>;
}

export type Cases<Backend extends CgroupBackend = CgroupBackend> = Readonly<
  Record<string, (context: Context<Backend>) => Promise<void>>
>;

export const MiB = 2 ** 20;

const PAUSE_MS = 20;
const PATIENCE_MS = 60_000;

export async function until(clock: Clock, what: string, condition: () => boolean | Promise<boolean>): Promise<void> {
  for (let waitedMs = 0; !(await condition()); waitedMs += PAUSE_MS) {
    assert.ok(waitedMs < PATIENCE_MS, `waited in vain until ${what}`);
    await sleep(clock, PAUSE_MS);
  }
}
