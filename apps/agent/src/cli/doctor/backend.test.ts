import { DEFAULT_DEVICE_RULES, migrateCgroups } from "@cgwarden/cgroups";
import { openFakeCgroups } from "@cgwarden/cgroups/testing";
import { createFakeKernel } from "@cgwarden/fake-fs";
import { expect, test } from "vitest";
import { diagnose } from "./diagnose.ts";

const ROOT = "/sys/fs/cgroup";
const ALLOC = "0b7e4c1a-1111-2222-3333-444455556666";
const OTHER_ID = "9f00aa00-1111-2222-3333-444455556666";
const idsOn = async (kernel, options) => (await diagnose(kernel.connect().ports, options)).findings.map(({ id }) => id);

test.each(["v2", "v1", "hybrid", "split", "comount", "devcgroup2"])(
  "the backend's own tree on %s is healthy, until its owner leaves an empty group behind",
  async (layout) => {
    const { cgroups, kernel } = await openFakeCgroups({ layout });
    const limits = {
      pinned: { cores: 1, devices: DEFAULT_DEVICE_RULES },
      sharing: {},
      confined: { cpuset: { cpus: "1-2" } },
    };
    for (const [name, limit] of Object.entries(limits)) {
      kernel.spawn({ cgroup: (await cgroups.create(name, limit)).membership });
    }
    await cgroups.create("restarting", { cores: 0 });
    const { findings, notChecked, trees } = await diagnose(kernel.connect().ports);
    expect({ findings, notChecked }).toEqual({ findings: [], notChecked: [] });
    expect(trees.flatMap(({ tasks }) => tasks.map(({ name }) => name)).sort()).toEqual(await cgroups.list());
    expect(trees[0].tasks.find(({ name }) => name === "pinned").devices).toMatchObject([
      { summary: "allows the default devices" },
    ]);
    await cgroups.close();
    expect(await idsOn(kernel)).toEqual(["leaked-cgroup"]);
  },
);

test("migration clears what doctor finds in an old v1 tree", async () => {
  const kernel = createFakeKernel({ layout: "v1" });
  const { files } = kernel.ports;
  const cpusets = {
    "": "0-3",
    "/shared": "1-3",
    "/reserved": "0",
    [`/reserved/${ALLOC}-db`]: "0",
    [`/${OTHER_ID}`]: "0-3",
  };
  for (const [name, cores] of Object.entries(cpusets)) {
    files.mkdir(`${ROOT}/cpuset/nomad${name}`);
    files.write(`${ROOT}/cpuset/nomad${name}/cpuset.mems`, "0");
    files.write(`${ROOT}/cpuset/nomad${name}/cpuset.cpus`, cores);
  }
  for (const name of ["", `/${OTHER_ID}`]) files.mkdir(`${ROOT}/freezer/nomad${name}`);
  const directories = [`${ROOT}/freezer/nomad/${OTHER_ID}`, `${ROOT}/cpuset/nomad/reserved/${ALLOC}-db`];
  kernel.spawn({ cgroup: { version: 1, directories } });
  expect(new Set(await idsOn(kernel))).toEqual(new Set(["legacy-tree", "blocked-resize"]));
  await migrateCgroups({ ports: kernel.ports, cores: "0-2" });
  expect(await idsOn(kernel, { cores: "0-2" })).toEqual([]);
});

test("migration clears what doctor finds in an old v2 tree", async () => {
  const kernel = createFakeKernel();
  const { files } = kernel.ports;
  files.mkdir(`${ROOT}/nomad.slice`);
  for (const directory of [ROOT, `${ROOT}/nomad.slice`]) files.write(`${directory}/cgroup.subtree_control`, "+cpuset");
  for (const [name, cores] of Object.entries({ pinned: "0-3", sharing: "1-3" })) {
    const cgroup = `${ROOT}/nomad.slice/${ALLOC}.${name}.scope`;
    files.mkdir(cgroup);
    files.write(`${cgroup}/cpuset.cpus`, cores);
    kernel.spawn({ cgroup });
  }
  expect(await idsOn(kernel)).toEqual(["legacy-tree", "legacy-tree"]);
  await migrateCgroups({ ports: kernel.ports });
  expect(await idsOn(kernel)).toEqual([]);
});
