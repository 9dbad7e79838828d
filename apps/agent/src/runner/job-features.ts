import type { JobFeatures } from "@cgwarden/jobspec";
import type { Features } from "../ports/features.ts";

/** The runner needs no hook for these. */
const OWN_BLOCKS = [
  "resources.network",
  "resources.numa",
  "group.max_run_duration",
  "group.scaling",
  "job.periodic",
  "job.parameterized",
  "task.action",
];

export function jobFeaturesOf({ drivers, allocationHooks, taskHooks }: Features): JobFeatures {
  const hooks = [...allocationHooks, ...taskHooks.beforeCgroup, ...taskHooks.afterCgroup];
  return {
    drivers: drivers.map(({ name }) => name),
    blocks: [...OWN_BLOCKS, ...[...hooks, ...drivers].flatMap(({ blocks = [] }) => blocks)],
    loadTemplateCheck: hooks.find((hook) => hook.loadTemplateCheck)?.loadTemplateCheck,
    checkConfig: (task) => void drivers.find(({ name }) => name === task.Driver)?.readConfig(task),
  };
}
