import { openFakeCgroups } from "@cgwarden/cgroups/testing";
import { expect, test } from "vitest";
import { migrate } from "./migrate.ts";

test("a dry run prints the steps that a real one then takes, and a second has nothing to do", async () => {
  const { cgroups, kernel } = await openFakeCgroups({ layout: "v1" });
  const task = kernel.spawn({ cgroup: (await cgroups.create("web")).membership });

  expect(await migrate({ cores: "0-2", dryRun: true }, kernel.ports)).toBe(
    "  1. set the cores of /sys/fs/cgroup/cpuset/nomad/share to 0-2\n" +
      "  2. set the cores of /sys/fs/cgroup/cpuset/nomad to 0-2\n" +
      "Dry run: 2 steps planned, nothing changed.\n",
  );
  expect(task.cpus()).toEqual([0, 1, 2, 3]);
  expect(await migrate({ cores: "0-2" }, kernel.ports)).toMatch(/Migrated in 2 steps/);
  expect(task.cpus()).toEqual([0, 1, 2]);
  expect(JSON.parse(await migrate({ cores: "0-2", json: true }, kernel.ports))).toEqual({ dryRun: false, steps: [] });
});
