import { createFakeKernel } from "@cgwarden/fake-fs";
import { expect, test } from "vitest";
import { detectCgroups, fingerprintHost, nodeAttributes } from "./index.ts";

const ROOT = "/sys/fs/cgroup";
const fingerprint = (options) => fingerprintHost(createFakeKernel(options).ports.files);
const missing = (options) => fingerprint(options).missingControllers;
const v1 = (...controllers) => [
  { path: ROOT, type: "tmpfs" },
  ...controllers.map((name) => ({ path: `${ROOT}/${name}`, type: "cgroup", options: [name] })),
];

test.each([
  ["v2", "v2", 2, ROOT],
  ["stacked", "v2", 2, ROOT],
  ["systemd", "v2", 2, ROOT],
  ["devcgroup2", "v2", 2, "/dev/cgroup"],
  ["v1", "v1", 1, ROOT],
  ["comount", "v1", 1, ROOT],
  ["devcgroup1", "v1", 1, "/dev/cgroup"],
  ["systemd-v1", "v1", 1, ROOT],
  ["hybrid", "hybrid", 1, ROOT],
  ["split", "hybrid", 1, ROOT],
  ["systemd-hybrid", "hybrid", 1, ROOT],
])(
  "%s is the layout %s and uses version %i, with nothing missing and nothing written",
  (name, layout, version, root) => {
    const kernel = createFakeKernel({ layout: name });
    const host = fingerprintHost(kernel.ports.files);
    expect(host).toMatchObject({ layout, version, missingControllers: [], delegation: { access: "full" } });
    expect(nodeAttributes(host)).toMatchObject({
      "os.cgroups.version": `${version}`,
      "unique.cgroup.version": `v${version}`,
      "unique.cgroup.mountpoint": root,
    });
    expect(kernel.writes).toEqual([]);
  },
);

test("a host with no cgroups still has a fingerprint, without cgroup attributes", () => {
  const host = fingerprint({ layout: "none" });
  expect(host).toMatchObject({ layout: "none", version: null, delegation: { access: "none" } });
  expect(Object.keys(nodeAttributes(host)).filter((name) => name.includes("cgroup"))).toEqual([]);
  expect(nodeAttributes(host)).toMatchObject({ "cpu.numcores": "4", "cpu.reservablecores": "0" });
});

test("one stray v1 controller does not make a v2 host v1", () => {
  const layout = [
    { path: ROOT, type: "cgroup2" },
    { path: "/mnt/net_cls", type: "cgroup", options: ["net_cls"] },
  ];
  expect(fingerprint({ layout })).toMatchObject({ layout: "hybrid", version: 2, missingControllers: [] });
});

test.each(["v2", "v1"])("a memory controller that is off on %s is named with its boot option", (layout) => {
  expect(missing({ layout, disabledControllers: ["memory"] })).toMatchObject([
    { controller: "memory", reason: "disabled", remedy: expect.stringContaining("cgroup_enable=memory") },
  ]);
});

test("a kernel without v1 memory is named as the cause, in hybrid mode and on v1", () => {
  const remedy = expect.stringContaining("systemd.unified_cgroup_hierarchy=1");
  const problem = expect.stringMatching(/no v1 support/);
  expect(missing({ layout: "hybrid", version: "6.12" })[0]).toMatchObject({ controller: "cpu", problem, remedy });
  expect(missing({ layout: "v1", version: "6.12" })).toMatchObject([
    { controller: "cpuset", problem, remedy },
    { controller: "memory", problem, remedy },
  ]);
});

test("the kernel's configuration settles whether memory can be mounted on v1", () => {
  const files = { "/proc/sys/kernel/osrelease": "6.12.9", "/boot/config-6.12.9": "# CONFIG_MEMCG_V1 is not set" };
  expect(missing({ layout: "v1", version: "6.12", files })).toMatchObject([
    { controller: "cpuset", reason: "not-mounted" },
    { controller: "memory", reason: "other-version" },
  ]);
});

test("a controller held by a covered hierarchy is reported as hidden", () => {
  expect(missing({ layout: [...v1("memory"), { path: ROOT, type: "cgroup2" }] })).toMatchObject([
    { controller: "memory", reason: "hidden" },
  ]);
});

test("a v1 controller that is not mounted comes with the command that mounts it", () => {
  expect(missing({ layout: v1("cpu", "cpuacct", "cpuset", "memory", "blkio", "freezer", "devices") })).toMatchObject([
    { controller: "pids", reason: "not-mounted", remedy: expect.stringContaining("mount -t cgroup -o pids") },
  ]);
});

test("in a container, a controller that the host does not pass down is reported as not delegated", () => {
  const kernel = createFakeKernel();
  kernel.ports.files.write(`${ROOT}/cgroup.subtree_control`, "+cpu +memory +pids +io");
  kernel.ports.files.mkdir(`${ROOT}/box`);
  const { files } = kernel.connect({ cgroup: `${ROOT}/box`, cgroupNamespace: true }).ports;
  expect(detectCgroups(files).unified.ownDirectory).toBe(ROOT);
  expect(fingerprintHost(files)).toMatchObject({
    delegation: { access: "delegated", directory: ROOT },
    missingControllers: [{ controller: "cpuset", reason: "not-delegated" }],
  });
});

test("a user finds the top of the subtree that was delegated to them", () => {
  const kernel = createFakeKernel();
  kernel.delegate(`${ROOT}/app.service`, 1000);
  kernel.connect({ uid: 1000 }).ports.files.mkdir(`${ROOT}/app.service/main`);
  const accessOf = (options) => fingerprintHost(kernel.connect(options).ports.files).delegation;
  expect(accessOf({ uid: 1000, cgroup: `${ROOT}/app.service/main` })).toMatchObject({
    access: "delegated",
    directory: `${ROOT}/app.service`,
    controllers: expect.arrayContaining(["memory"]),
  });
  expect(accessOf({ uid: 1001 }).access).toBe("none");
  expect(accessOf({ readOnly: true }).access).toBe("read-only");
});

test.each([
  ["/", "/a:b/c", `${ROOT}/a:b/c`],
  ["/pod", "/pod/c", `${ROOT}/c`],
  ["/pod", "/pod2", undefined],
  ["/..", "/", undefined],
  ["/", "/../other", undefined],
  ["/", "/a (deleted)", undefined],
])("under a mount of %s, our cgroup %s is at %s", (root, path, directory) => {
  const texts = {
    "/proc/self/mountinfo": `5 1 0:9 ${root} ${ROOT} rw - cgroup2 x rw`,
    "/proc/self/cgroup": `0::${path}\n`,
  };
  expect(detectCgroups({ read: (file) => texts[file] ?? "" }).unified.ownDirectory).toBe(directory);
});

test.each([
  [{ version: "6.1" }, { kill: true, freeze: true, memoryPeak: true, pressure: true, swapAccounting: true }],
  [
    { version: "5.10", swapAccounting: false },
    { kill: false, freeze: true, memoryPeak: false, swapAccounting: false },
  ],
  [{ version: "4.19" }, { kill: false, freeze: false, pressure: false }],
  [{ pressure: false }, { kill: true, pressure: false }],
])("on %j the features are found from the files", (options, features) => {
  const { files } = createFakeKernel(options).ports;
  files.write(`${ROOT}/cgroup.subtree_control`, "+memory");
  files.mkdir(`${ROOT}/any`);
  expect(fingerprintHost(files).features).toMatchObject(features);
});

test("what a bare v2 root cannot show is unknown, not absent", () => {
  expect(fingerprint().features).toMatchObject({ kill: null, memoryPeak: null });
});

test("running out of descriptors is an error, not a host without cgroups", () => {
  const kernel = createFakeKernel();
  kernel.inject({ code: "EMFILE" });
  expect(() => detectCgroups(kernel.ports.files)).toThrow(/EMFILE/);
});
