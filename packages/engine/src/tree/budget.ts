import { type Budget, InvalidInputError, type Limits, type Stats } from "@cgwarden/core";
import { mergeLimits, namedLimits } from "@cgwarden/core/util";
import { admit, planChange, writeLive } from "../groups/apply.ts";
import type { Tree } from "./tree.ts";

const NOT_FOR_THE_PARENT: readonly (readonly [RegExp, string])[] = [
  [/^(cores|numaNode|cpuset\.)/, "the parent's cores are the cores option of openCgroups"],
  [/^memory\.(low|min)Bytes$/, "the parent protects the sum of what its groups do"],
  [/^devices$/, "give each group its own rules"],
];

/** `locked` runs an operation under the tree's lock, with the parent in place. */
export function budgetOf(tree: Tree, locked: <T>(operation: () => T | Promise<T>) => Promise<T>): Budget {
  const { dialect, layout } = tree;
  return {
    async update(limits: Limits): Promise<void> {
      admit(tree, limits);
      for (const limit of namedLimits(limits)) {
        const reason = NOT_FOR_THE_PARENT.find(([pattern]) => pattern.test(limit))?.[1];
        if (reason) throw new InvalidInputError("limit for a budget", limit, reason);
      }
      await locked(async () => {
        await writeLive(tree, planChange(tree, layout.top, limits));
        tree.budget = mergeLimits(tree.budget, limits);
      });
    },
    limits: (): Promise<Limits> => locked(() => dialect.readLimits(layout.top)),
    stats: (): Promise<Stats> => locked(() => dialect.stats(layout.top)),
  };
}
