import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import { Episode, type Tally } from "./episode.ts";
import { realWorld } from "./world.ts";

const STEPS_PER_EPISODE = 250;

const total = ({ outcomes }: Tally): number => [...outcomes.values()].reduce((sum, count) => sum + count, 0);

export async function playEpisode(episode: Episode, play: () => Promise<void>): Promise<void> {
  await episode.open();
  try {
    await play();
  } finally {
    await episode.close();
  }
}

export const emptyTally = (): Tally => ({ outcomes: new Map(), late: [], disagreements: [] });

/** Plays episodes from `firstSeed` on until `operations` are compared, and reports every disagreement at once. */
export async function replay(context: TestContext, firstSeed: number, operations: number): Promise<void> {
  const real = await realWorld();
  const tally = emptyTally();
  for (let seed = firstSeed; total(tally) < operations && tally.disagreements.length < 20; seed++) {
    const episode = new Episode(seed, real, tally);
    await playEpisode(episode, () => episode.playRandom(STEPS_PER_EPISODE));
  }
  const late = [...new Set(tally.late)].map((kind) => `${kind} (${tally.late.filter((each) => each === kind).length})`);
  context.diagnostic(`${total(tally)} operations: ${[...tally.outcomes].map((entry) => entry.join(" ")).join(", ")}`);
  context.diagnostic(`agreed after a wait: ${late.join(", ") || "none"}`);
  assert.ok(tally.disagreements.length === 0, `Disagreements:\n${tally.disagreements.join("\n")}`);
}
