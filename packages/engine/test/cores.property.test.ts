import { CoresUnavailableError, formatCpuSet, parseCpuSet, UnsupportedLimitError } from "@cgwarden/core";
import { createFakeKernel } from "@cgwarden/fake-fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { migrateCgroups, openCgroups } from "./support.ts";

const list = fc.subarray([0, 1, 2, 3], { minLength: 1 }).map(formatCpuSet);
const limits = fc.oneof(
  fc.record({ cores: fc.oneof(fc.nat(3), list) }),
  fc.record({ cpuset: fc.record({ cpus: fc.oneof(list, fc.constant("")) }) }),
  fc.constant({}),
);
const step = fc.record({
  action: fc.constantFrom("set", "set", "set", "ensure", "destroy", "migrate", "restart"),
  name: fc.constantFrom("a", "b", "c", "d"),
  limits,
  cores: list,
});

test.each([
  ["v2", "6.1"],
  ["v2", "5.10"],
  ["v1", "6.1"],
  ["comount", "6.1"],
])(
  "%s on %s: whatever two owners do, a reserved core runs only its holder and the others have all the rest",
  async (layout, version) => {
    const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 30 }), async (steps) => {
      const kernel = createFakeKernel({ layout, version });
      const open = () => openCgroups({ ports: kernel.connect().ports });
      const owners = [await open(), await open()];
      const tasks = new Map();
      for (const { action, name, limits, cores } of steps) {
        const index = name.charCodeAt(0) % 2;
        const group = await owners[index].open(name);
        try {
          if (action === "migrate") await migrateCgroups({ ports: kernel.ports, cores });
          else if (action === "restart") owners[index] = await owners[index].close().then(open);
          else if (action === "destroy") await group?.destroy().then(() => tasks.delete(name));
          else if (group) await (action === "set" ? group.update(limits) : group.ensure(limits));
          else tasks.set(name, kernel.spawn({ cgroup: (await owners[index].create(name, limits)).membership }));
        } catch (error) {
          if (!(error instanceof CoresUnavailableError || error instanceof UnsupportedLimitError)) throw error;
        }

        const { shared, reserved } = await owners[0].cores();
        const held = [...reserved.values()].flat();
        expect(new Set(held).size).toBe(held.length);
        expect(await owners[0].list()).toEqual([...tasks.keys()].sort());
        for (const [name, task] of tasks) {
          const { cpuset } = await (await owners[name.charCodeAt(0) % 2].open(name)).limits();
          const confined = parseCpuSet(cpuset.cpus);
          expect(shared).toEqual(expect.arrayContaining([...confined]));
          expect(task.cpus()).toEqual(reserved.get(name) ?? (confined.length > 0 ? confined : shared));
        }
      }
    });
    await fc.assert(property, { seed: 7, numRuns: Number(process.env.PROPERTY_RUNS ?? 25) });
  },
);
