import type { JobFeatures } from "@cgwarden/jobspec";
import type { Features } from "../ports/features.ts";

export function jobFeaturesOf({ drivers, allocationHooks, taskHooks }: Features): JobFeatures {
  const hooks = [...allocationHooks, ...taskHooks.beforeCgroup, ...taskHooks.afterCgroup];
  return { drivers: drivers.map(({ name }) => name), blocks: hooks.flatMap(({ blocks }) => blocks) };
}
