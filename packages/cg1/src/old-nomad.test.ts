import { allocOf, NOMAD_TREES } from "@cgwarden/trees";
import { callsOf, describeMigration, leftBy } from "@cgwarden/trees/migration";
import { expect, test } from "vitest";
import { cg1 } from "./index.ts";

const { openCgroups, migrateCgroups } = callsOf(() => cg1);

describeMigration(cg1, 1);

test("an empty old cpuset keeps its core while a task that cannot be identified lives", async () => {
  const { kernel, ports, tasks, cpusOf } = await leftBy(NOMAD_TREES[0], { environments: false });
  await migrateCgroups({ ports });
  const cgroups = await openCgroups({ ports });
  expect(await cgroups.removeStale()).toEqual([]);
  expect((await cgroups.cores()).shared).toEqual([2, 3]);
  expect(cpusOf(tasks.execore)).toEqual([1]);
  for (const pid of [tasks.raw, tasks.rawcore, tasks.exe, ...tasks.helpers]) kernel.process(pid).exit();
  expect(await cgroups.removeStale()).toContain(`${allocOf("rawcore")}-rawcore`);
});

test("the executor of a pinned raw_exec task is kept off the task's core", async () => {
  const { ports, tasks, cpusOf } = await leftBy(NOMAD_TREES[0]);
  await migrateCgroups({ ports });
  expect(tasks.helpers.map(cpusOf)).toEqual([
    [2, 3],
    [2, 3],
  ]);
});
