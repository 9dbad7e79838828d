import { isSubset } from "@cgwarden/core/util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { planCpusets } from "./plan.ts";

const within = (set) => fc.subarray(set, { minLength: 1 });
const tree = (directory, current, wanted, depth) =>
  fc.tuple(within(current), within(wanted)).chain(([current, wanted]) => {
    const children = ["a", "b"].slice(0, depth).map((name) => tree(`${directory}/${name}`, current, wanted, depth - 1));
    return fc.tuple(...children).map((children) => ({ directory, current, wanted, children }));
  });
const flatten = (node) => [node, ...node.children.flatMap(flatten)];
const CORES = [0, 1, 2, 5, 6, 9];

test("after every write each set is within its parent's and none is empty, and the end is what was wanted", () => {
  const property = fc.property(tree("", CORES, CORES, 2), (top) => {
    const nodes = flatten(top);
    const sets = new Map(nodes.map(({ directory, current }) => [directory, current]));
    for (const { directory, cores } of planCpusets(top, false)) {
      expect(cores).not.toEqual([]);
      sets.set(directory, cores);
      for (const parent of nodes) {
        for (const child of parent.children)
          expect(isSubset(sets.get(child.directory), sets.get(parent.directory))).toBe(true);
      }
    }
    expect([...sets.values()]).toEqual(nodes.map(({ wanted }) => wanted));
  });
  fc.assert(property, { seed: 3 });
});

test("a core is taken from its last user before it is given to the next", () => {
  const leaf = (directory, current, wanted) => ({ directory, current, wanted, children: [] });
  const top = {
    ...leaf("top", [0, 1, 2], [0, 1, 2]),
    children: [leaf("gains", [0], [0, 1]), leaf("loses", [1, 2], [2])],
  };
  expect(planCpusets(top, false).map(({ directory }) => directory)).toEqual(["loses", "gains"]);
});
