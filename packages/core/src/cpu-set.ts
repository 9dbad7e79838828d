import { InvalidInputError } from "./errors.ts";

/** Core or memory-node ids, ascending and without repeats. They may be sparse. */
export type CpuSet = readonly number[];

/** Linux can be built for 8192 CPUs at most. */
const HIGHEST_ID = 8191;

/** Parses a list in the kernel's form, such as `"0-2,8"`. A blank one is the empty set. */
export function parseCpuSet(list: string, field = "CPU list"): CpuSet {
  if (typeof list !== "string") throw new InvalidInputError(field, list, 'expected a list such as "0-2,8"');
  if (list.trim() === "") return [];
  const ranges = list.split(",").map((part): [number, number] => {
    const match = /^(\d+)(?:\s*-\s*(\d+))?$/.exec(part.trim());
    if (!match) throw new InvalidInputError(field, list, 'expected ids and ranges such as "0-2,8"');
    const first = Number(match[1]);
    const last = Number(match[2] ?? first);
    if (last < first) throw new InvalidInputError(field, list, `the range ${first}-${last} is reversed`);
    if (last > HIGHEST_ID) throw new InvalidInputError(field, list, `ids go up to ${HIGHEST_ID}`);
    return [first, last];
  });
  const ids: number[] = [];
  for (const [first, last] of ranges.sort((a, b) => a[0] - b[0])) {
    for (let id = Math.max(first, (ids.at(-1) ?? -1) + 1); id <= last; id++) ids.push(id);
  }
  return ids;
}

/** The kernel's normal form: `[2, 0, 1]` gives `"0-2"`. */
export function formatCpuSet(ids: Iterable<number>): string {
  const ranges: [number, number][] = [];
  for (const id of union([...ids])) {
    const range = ranges.at(-1);
    if (range?.[1] === id - 1) range[1] = id;
    else ranges.push([id, id]);
  }
  return ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(",");
}

export function union(...sets: CpuSet[]): CpuSet {
  return [...new Set(sets.flat())].sort((a, b) => a - b);
}

export function intersection(a: CpuSet, b: CpuSet): CpuSet {
  const kept = new Set(b);
  return a.filter((id) => kept.has(id));
}

export function difference(a: CpuSet, b: CpuSet): CpuSet {
  const dropped = new Set(b);
  return a.filter((id) => !dropped.has(id));
}

export function isSubset(part: CpuSet, whole: CpuSet): boolean {
  return difference(part, whole).length === 0;
}

export function sameSet(a: CpuSet, b: CpuSet): boolean {
  return a.length === b.length && a.every((id, index) => id === b[index]);
}
