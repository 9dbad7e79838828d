export function median(samples: readonly number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const low = sorted[(sorted.length - 1) >> 1];
  const high = sorted[sorted.length >> 1];
  if (low === undefined || high === undefined) throw new RangeError("there is no median of no samples");
  return (low + high) / 2;
}

/** Each sample holds the milliseconds of every phase, in the order of `names`. */
export function describePhases(names: readonly string[], samples: readonly (readonly number[])[]): string {
  const medianOf = (phase: number): string => median(samples.map((sample) => sample[phase] as number)).toFixed(1);
  return `Our medians in ms: ${names.map((name, phase) => `${name} ${medianOf(phase)}`).join("; ")}`;
}

export async function timeMs(action: () => unknown): Promise<number> {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

export interface Rounds {
  readonly rounds?: number;
  /** Rounds before those, whose samples are dropped. */
  readonly warmUp?: number;
}

/**
 * Takes one sample from each contender in turn, round after round, so that a change in the machine's load falls on
 * all alike. The order reverses every round. Returns each contender's median.
 */
export async function interleave<Name extends string>(
  contenders: Readonly<Record<Name, () => number | Promise<number>>>,
  { rounds = 9, warmUp = 1 }: Rounds = {},
): Promise<Record<Name, number>> {
  const entries = (Object.keys(contenders) as Name[]).map((name) => ({ name, samples: [] as number[] }));
  for (let round = 0; round < warmUp + rounds; round++) {
    for (const { name, samples } of round % 2 === 0 ? entries : entries.toReversed()) {
      const sample = await contenders[name]();
      if (round >= warmUp) samples.push(sample);
    }
  }
  return Object.fromEntries(entries.map(({ name, samples }) => [name, median(samples)])) as Record<Name, number>;
}
