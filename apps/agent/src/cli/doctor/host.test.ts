import { createFakeKernel } from "@cgwarden/fake-fs";
import { expect, test } from "vitest";
import { diagnose } from "./diagnose.ts";
import { formatDiagnosis } from "./format.ts";

const ROOT = "/sys/fs/cgroup";
const RUNNING_NOMAD = { "/proc/9999/comm": "nomad", "/proc/9999/cmdline": "nomad\0agent\0" };
const examine = (options, client) => diagnose(createFakeKernel(options).connect(client).ports);

test.each([
  "v2",
  "v1",
  "hybrid",
  "split",
  "comount",
  "devcgroup1",
  "devcgroup2",
  "systemd",
  "systemd-hybrid",
  "systemd-v1",
])("a healthy %s host has no findings", async (layout) => {
  const diagnosis = await examine({ layout });
  expect(diagnosis).toMatchObject({ healthy: true, findings: [], notChecked: [] });
  expect(formatDiagnosis(diagnosis)).toMatch(/No problems found\.\n$/);
});

test("cgroup2 over a tmpfs is named, with the hidden mount", async () => {
  const diagnosis = await examine({ layout: "stacked" });
  expect(diagnosis).toMatchObject({ healthy: false, findings: [{ id: "stacked-mounts" }] });
  expect(formatDiagnosis(diagnosis)).toMatch(
    /Hidden mount +\/sys\/fs\/cgroup \(tmpfs\).*takes this host for v1.*Remedy: /s,
  );
});

test("cgroup2 bound over cgroup2, as in many containers, is no problem", async () => {
  const mount = { path: ROOT, type: "cgroup2" };
  expect((await examine({ layout: [mount, mount] })).findings).toEqual([]);
});

test.each([
  ["no mount", { layout: "none" }, {}, "no-cgroups", /mount -t cgroup2/],
  ["a read-only mount", {}, { readOnly: true }, "read-only", /writable/],
  [
    "a memory controller that is off",
    { disabledControllers: ["memory"] },
    {},
    "missing-controller",
    /cgroup_enable=memory/,
  ],
  [
    "Linux 6.12 in hybrid mode",
    { layout: "hybrid", version: "6.12" },
    {},
    "missing-controller",
    /unified_cgroup_hierarchy=1/,
  ],
  [
    "Nomad on co-mounted controllers",
    { layout: "comount", files: RUNNING_NOMAD },
    {},
    "unusual-mounts",
    /its own folder/,
  ],
  [
    "Nomad with cgroup2 elsewhere",
    { layout: "devcgroup2", files: RUNNING_NOMAD },
    {},
    "unusual-mounts",
    /mount cgroup2 at/,
  ],
])("%s is a problem with a remedy", async (_, options, client, id, remedy) => {
  const { healthy, findings } = await examine(options, client);
  expect(healthy).toBe(false);
  expect(findings[0]).toMatchObject({ id, severity: "problem", remedy: expect.stringMatching(remedy) });
});

test("a user without delegation gets a warning, and one with it none", async () => {
  expect(await examine({}, { uid: 1000 })).toMatchObject({ healthy: true, findings: [{ id: "no-delegation" }] });
  const kernel = createFakeKernel();
  kernel.delegate(`${ROOT}/mine.scope`, 1000);
  expect((await diagnose(kernel.connect({ uid: 1000, cgroup: `${ROOT}/mine.scope` }).ports)).findings).toEqual([]);
});

test("swap that is not accounted for gets a warning", async () => {
  const files = { "/proc/meminfo": "MemTotal: 4096 kB\nSwapTotal: 1024 kB" };
  const { findings } = await examine({ layout: "v1", swapAccounting: false, files });
  expect(findings).toMatchObject([{ id: "no-swap-accounting", severity: "warning" }]);
});

test.each([{ cores: "3-1" }, { cores: "" }, { parent: "absent.slice" }])("%j is refused", async (options) => {
  await expect(diagnose(createFakeKernel().ports, options)).rejects.toThrow(/^invalid --/);
});
