import { expect, test } from "vitest";
import { allocationOf, createRig, task } from "../support/runner-rig.ts";

const numaNodes = [
  { node: 0, cores: [0, 1, 2, 3] },
  { node: 1, cores: [4, 5, 6, 7] },
];
const pinned = (name, cores, affinity) =>
  task(name, "sleep", `resources {\ncores = ${cores}\nnuma { affinity = "${affinity}" }\n}`);

test.each(["v2", "v1"])("on %s, tasks that start together each get one node's cores and memory", async (layout) => {
  const rig = await createRig({ layout, kernel: { cpus: 8, memoryNodes: "0-1" }, resources: { numaNodes } });
  const placed = async (name, id) => [rig.processOf(name).cpus(), (await rig.limitsOf(name, id)).cpuset.mems];
  await rig.apply(allocationOf(pinned("a", 3, "require") + pinned("b", 3, "require")));
  expect([await placed("a"), await placed("b")].sort()).toEqual([
    [[0, 1, 2], "0"],
    [[4, 5, 6], "1"],
  ]);
  await rig.apply(allocationOf(pinned("strict", 2, "require"), { ID: "a2" }));
  expect(
    rig
      .eventsOf("strict")
      .map(({ DisplayMessage }) => DisplayMessage)
      .join(),
  ).toContain("no NUMA node has 2 free cores");
  await rig.apply(allocationOf(pinned("loose", 2, "prefer"), { ID: "a3" }));
  expect(await placed("loose", "a3")).toEqual([[3, 7], ""]);
});
