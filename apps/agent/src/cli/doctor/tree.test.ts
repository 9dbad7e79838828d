import { compileDeviceRules, DeviceFilters, DeviceHook, LoadedProgram } from "@cgwarden/bpf";
import { DEFAULT_DEVICE_RULES, parseDeviceRule } from "@cgwarden/core";
import { createFakeKernel } from "@cgwarden/fake-fs";
import { expect, test } from "vitest";
import { diagnose } from "./diagnose.ts";
import { formatDiagnosis } from "./format.ts";

const ROOT = "/sys/fs/cgroup";
const SLICE = `${ROOT}/nomad.slice`;
const ALLOC = "0b7e4c1a-1111-2222-3333-444455556666";
const OTHER_ID = "9f00aa00-1111-2222-3333-444455556666";

/** Makes each cgroup in order, with its cores, and a process where the cores end in `!`. */
function plant(options, base, cgroups) {
  const kernel = createFakeKernel(options);
  const { files } = kernel.ports;
  for (const [name, spec] of Object.entries(cgroups)) {
    const directory = `${base}/${name}`.replace(/\/$/, "");
    const cores = spec.replace("!", "");
    if (options.layout !== "v1") files.write(directory.replace(/[^/]+$/, "cgroup.subtree_control"), "+cpuset");
    files.mkdir(directory);
    if (cores) files.write(`${directory}/cpuset.mems`, "0");
    if (cores) files.write(`${directory}/cpuset.cpus`, cores);
    if (spec.endsWith("!")) kernel.spawn({ cgroup: directory });
  }
  return kernel;
}

const TODAY = {
  "": "",
  "share.slice": "1-3",
  "reserve.slice": "0",
  "share.slice/web.scope": "!",
  "reserve.slice/db.scope": "0!",
};
const v2Tree = (more = {}, options = {}) => plant(options, SLICE, { ...TODAY, ...more });
const v1Tree = (cgroups) => plant({ layout: "v1" }, ROOT, { "cpuset/nomad": "0-3", "freezer/nomad": "", ...cgroups });
const WEB = `${SLICE}/share.slice/web.scope`;

async function examine(kernel, options) {
  kernel.clearWrites();
  const diagnosis = await diagnose(kernel.connect().ports, options);
  expect(kernel.writes).toEqual([]);
  return diagnosis;
}
const found = async (kernel, options) =>
  (await examine(kernel, options)).findings.map(({ id, subject }) => `${id} ${subject}`);

function attach(kernel, directory, name, ...rules) {
  const program = LoadedProgram.load(kernel.ports.bpf, compileDeviceRules(rules.map(parseDeviceRule)), name);
  new DeviceHook(kernel.ports.bpf, directory).attach(program);
}

test("a healthy tree has no findings, and each task is shown with its cores and devices", async () => {
  const kernel = v2Tree();
  new DeviceFilters(kernel.ports.bpf).set(WEB, [...DEFAULT_DEVICE_RULES, parseDeviceRule("c 10:229 rw")]);
  const diagnosis = await examine(kernel);
  expect(diagnosis).toMatchObject({ healthy: true, findings: [], notChecked: [] });
  expect(formatDiagnosis(diagnosis)).toMatch(
    /db +1 +0 +unrestricted\nweb +1 +- +program \d+ cgwarden_dev allows the default devices and c 10:229 rw\n/,
  );
});

test("the empty cpuset that Nomad keeps beside a live v1 task is no leak", async () => {
  const kernel = v1Tree({ "cpuset/nomad/share": "0-3!", "cpuset/nomad/a.web": "0-3", "freezer/nomad/a.web": "!" });
  expect(await found(kernel)).toEqual([]);
});

test("a deny-all device program is named, with Nomad 1.5 as the cause", async () => {
  const kernel = v2Tree();
  attach(kernel, WEB, "");
  const [finding] = (await examine(kernel)).findings;
  expect(finding.message).toMatch(/^web cannot open \/dev\/null, .*: device program \d+ denies every device$/);
  expect(finding.remedy).toMatch(/^Nomad 1\.5/);
});

test("an ancestor's program that takes a device away is named as the ancestor's", async () => {
  const kernel = v2Tree();
  attach(kernel, `${SLICE}/share.slice`, "sd_devices", "a", "deny c 5:2 rw");
  expect((await examine(kernel)).findings).toMatchObject([
    { message: expect.stringMatching(/cannot open \/dev\/ptmx: .* of an ancestor allows every device but c 5:2 rw/) },
  ]);
});

test("a device that the job's own rules deny is no finding", async () => {
  const kernel = v2Tree();
  new DeviceFilters(kernel.ports.bpf).set(WEB, [...DEFAULT_DEVICE_RULES, parseDeviceRule("deny c 5:2 rwm")]);
  expect(await found(kernel)).toEqual([]);
});

test("two programs of a runtime on one task get a warning, but systemd's beside one does not", async () => {
  const kernel = v2Tree();
  for (const name of ["", "sd_devices"]) attach(kernel, WEB, name, "a");
  expect(await found(kernel)).toEqual([]);
  attach(kernel, WEB, "", "a");
  expect(await found(kernel)).toEqual([`stacked-device-programs ${WEB}`]);
});

test("an emptied v1 device list is named", async () => {
  const kernel = v1Tree({ "devices/nomad": "", "devices/nomad/a.web": "!" });
  kernel.ports.files.write(`${ROOT}/devices/nomad/a.web/devices.deny`, "a");
  expect((await examine(kernel)).findings[0].message).toMatch(/devices\.list denies every device/);
});

test("without root the device programs are reported as not checked, not as absent", async () => {
  const { notChecked, trees } = await diagnose(v2Tree().connect({ uid: 1000 }).ports);
  expect(notChecked).toEqual(["device filters: listing them needs root"]);
  expect(trees[0].tasks[0].devices).toBeNull();
});

test("Nomad 1.6's v1 tree is legacy and blocks a resize, and its raw_exec task's empty cpuset is no leak", async () => {
  const kernel = v1Tree({
    "cpuset/nomad/shared": "1-3",
    "cpuset/nomad/reserved": "0",
    [`cpuset/nomad/reserved/${ALLOC}-raw`]: "0",
    [`freezer/nomad/${OTHER_ID}`]: "!",
  });
  const old = `${ROOT}/cpuset/nomad`;
  expect(await found(kernel)).toEqual([
    `legacy-tree ${old}/reserved`,
    `legacy-tree ${old}/shared`,
    `blocked-resize ${old}/reserved`,
    `blocked-resize ${old}/reserved/${ALLOC}-raw`,
    `blocked-resize ${old}/shared`,
  ]);
  expect((await found(kernel, { cores: "0-2" })).slice(2)).toEqual([`blocked-resize ${old}/shared`]);
});

test("an old v2 task on a reserved core is named, until migration has adopted and moved it", async () => {
  const old = `${SLICE}/old.scope`;
  expect(await found(v2Tree({ "old.scope": "0-3!" }))).toEqual([`legacy-tree ${old}`, `overlapping-cores ${old}`]);
  expect(await found(v2Tree({ "old.scope": "1-3!", "adopted.slice": "", "adopted.slice/old.scope": "" }))).toEqual([]);
});

test("two holders of one core are both named", async () => {
  const { findings } = await examine(v2Tree({ "reserve.slice/cache.scope": "0!" }));
  expect(findings).toMatchObject([{ id: "overlapping-cores", message: "cache and db have both reserved core 0" }]);
});

test("a wanted core set that leaves out a reserved core names the owner", async () => {
  const { findings } = await examine(v2Tree(), { cores: "1-3" });
  expect(findings[0]).toMatchObject({
    id: "blocked-resize",
    severity: "problem",
    remedy: expect.stringMatching(/^stop db/),
  });
});

test("an empty cgroup is leaked only while no live owner holds it", async () => {
  const kernel = v2Tree({ "share.slice/idle.scope": "" });
  const owner = kernel.connect();
  owner.ports.locks.tryLock(`${SLICE}/share.slice/idle.scope`, "exclusive");
  expect(await found(kernel)).toEqual([]);
  owner.crash();
  expect(await found(kernel)).toEqual([`leaked-cgroup ${SLICE}/share.slice/idle.scope`]);
  expect(kernel.ports.locks.tryLock(SLICE, "exclusive")).toBeDefined();
});

test("beside a running Nomad an empty cgroup is only a warning", async () => {
  const files = { "/proc/9999/comm": "nomad", "/proc/9999/cmdline": "nomad\0agent\0" };
  const diagnosis = await examine(v2Tree({ "share.slice/idle.scope": "" }, { files }));
  expect(diagnosis).toMatchObject({ healthy: true, findings: [{ id: "leaked-cgroup", severity: "warning" }] });
});

test("a cgroup that cannot be read is not called empty", async () => {
  const kernel = v2Tree();
  kernel.inject({ code: "EACCES", path: "web.scope/cgroup.procs", times: 99 });
  expect(await examine(kernel)).toMatchObject({
    findings: [],
    notChecked: [`cannot read ${WEB}/cgroup.procs: EACCES`],
  });
});

test("a frozen task is named, unless it thaws before the second look", async () => {
  const kernel = v2Tree();
  kernel.ports.files.write(`${WEB}/cgroup.freeze`, "1");
  expect(await found(kernel)).toEqual([`frozen-cgroup ${WEB}`]);
  kernel.clock.after(100, () => kernel.ports.files.write(`${WEB}/cgroup.freeze`, "0"));
  expect((await diagnose(kernel.ports)).findings).toEqual([]);
});

test("a tree under another name is found by its shape, and remedies name it", async () => {
  const kernel = plant({}, ROOT, {
    "a.service": "",
    "a.service/jobs": "",
    "a.service/jobs/share.slice": "",
    "a.service/jobs/reserve.slice": "",
    "a.service/jobs/old.scope": "!",
  });
  for (const options of [{}, { parent: "jobs" }]) {
    expect((await examine(kernel, options)).findings[0].remedy).toContain("migrate --cgroup-parent a.service/jobs;");
  }
});

test("a hostile name stays text on the screen and in a suggested command", async () => {
  const text = formatDiagnosis(await examine(v2Tree({ "share.slice/\x1b[2J'; reboot.scope": "" })));
  expect(text).not.toContain("\x1b");
  expect(text).toContain(`rmdir '${SLICE}/share.slice/\\x1b[2J'\\''; reboot.scope'`);
});
