import { InvalidInputError } from "@cgwarden/core";
import { expect, test } from "vitest";
import { createFakeKernel } from "../src/index.ts";
import { ROOT, withCgroup } from "./support.ts";

test.each([
  ["v2", `${ROOT}/cgroup.controllers`],
  ["v1", `${ROOT}/cpu/cpuacct.usage`],
  ["hybrid", `${ROOT}/unified/cgroup.procs`],
  ["split", `${ROOT}/cpuacct/cpuacct.usage`],
  ["stacked", `${ROOT}/cgroup.controllers`],
  ["comount", `${ROOT}/cpuset.cpus`],
  ["devcgroup1", "/dev/cgroup/memory.limit_in_bytes"],
  ["devcgroup2", "/dev/cgroup/cgroup.controllers"],
  ["systemd", `${ROOT}/init.scope/memory.max`],
  ["systemd-hybrid", `${ROOT}/unified/system.slice`],
  ["systemd-v1", `${ROOT}/pids/system.slice/test.service`],
] as const)("layout %s has %s, which layout none lacks", (layout, path) => {
  expect(createFakeKernel({ layout }).ports.files.exists(path)).toBe(true);
  expect(createFakeKernel({ layout: "none" }).ports.files.exists(path)).toBe(false);
});

test("a stacked mount names the lower one as its parent", () => {
  const lines = createFakeKernel({ layout: "stacked" }).ports.files.read("/proc/self/mountinfo").trim().split("\n");
  const [lower, upper] = lines.slice(-2).map((line) => line.split(" "));
  expect(upper[1]).toBe(lower[0]);
});

test("on 6.12 in hybrid mode, memory and cpuset stay with v2", () => {
  const { files } = createFakeKernel({ layout: "hybrid", version: "6.12" }).ports;
  expect(files.exists(`${ROOT}/memory`)).toBe(false);
  expect(files.read(`${ROOT}/unified/cgroup.controllers`)).toBe("cpuset memory rdma misc\n");
});

test("a controller disabled at boot shows so", () => {
  const { files } = createFakeKernel({ disabledControllers: ["memory"] }).ports;
  expect(files.read(`${ROOT}/cgroup.controllers`)).not.toContain("memory");
  expect(files.read("/proc/cgroups")).toContain("memory\t0\t1\t0");
});

test("a custom mount can show a subtree, without prefixes, at a path with a space", () => {
  const layout = [{ path: "/my cpuset", type: "cgroup", options: ["cpuset", "noprefix"], root: "/docker/1" }] as const;
  const { files } = createFakeKernel({ layout, cpus: "0-1,8" }).ports;
  expect(files.read("/my cpuset/cpus")).toBe("0-1,8\n");
  expect(files.read("/proc/self/mountinfo")).toContain("/docker/1 /my\\040cpuset");
  expect(files.read("/proc/self/cgroup")).toBe("1:cpuset:/docker/1\n");
});

test.each([
  ["4.19", []],
  ["5.10", ["cgroup.freeze"]],
  ["6.1", ["cgroup.freeze", "cgroup.kill", "memory.peak"]],
] as const)("%s has %j", (version, expected) => {
  const { files, path } = withCgroup("memory", { version });
  expect(["cgroup.freeze", "cgroup.kill", "memory.peak"].filter((name) => files.exists(`${path}/${name}`))).toEqual(
    expected,
  );
});

test.each([
  ["5.10", "EBUSY"],
  ["6.1", "ok"],
] as const)("on %s, narrowing a v2 cpuset under a child's gives %s", (version, expected) => {
  const { files, path, write } = withCgroup("cpuset", { version });
  write("cpuset.cpus", "0-3");
  write("cgroup.subtree_control", "+cpuset");
  files.mkdir(`${path}/b`);
  write("b/cpuset.cpus", "3");
  expect(write("cpuset.cpus", "0-2")).toBe(expected);
});

test.each([
  { layout: "v3" },
  { layout: "toString" },
  { version: "2.6" },
  { cpus: 0 },
  { cpus: "3-1" },
  { memoryNodes: "" },
])("%j is refused", (options) => expect(() => createFakeKernel(options)).toThrow(InvalidInputError));
