import { compileDeviceRules, DeviceHook, LoadedProgram, VerifierError } from "@cgwarden/bpf";
import { parseDeviceRule } from "@cgwarden/core";
import { expect, test, vi } from "vitest";
import { createFakeKernel } from "../src/index.ts";
import { outcome, ROOT, settle, withCgroup } from "./support.ts";

test("locks, watches and timers die with their client", async () => {
  const { kernel, path } = withCgroup("pids");
  const { ports, crash } = kernel.connect();
  const listener = vi.fn();
  ports.locks.tryLock(path, "shared");
  ports.events.watchFile(`${path}/cgroup.events`, listener);
  ports.clock.after(10, listener);
  expect(kernel.ports.locks.tryLock(path, "exclusive")).toBeUndefined();
  crash();
  kernel.spawn({ cgroup: path });
  await kernel.clock.advance(20);
  expect(kernel.ports.locks.tryLock(path, "exclusive")).toBeDefined();
  expect(listener).not.toHaveBeenCalled();
  expect(outcome(() => ports.files.read(`${path}/pids.max`))).toBe("ECRASHED");
});

test("a lock follows a rename, and does not pass to a new cgroup of the same name", () => {
  const { kernel, files, path } = withCgroup("pids", { layout: "v1" });
  const { locks } = kernel.ports;
  locks.tryLock(path, "exclusive");
  files.rename(path, `${path}2`);
  files.mkdir(path);
  expect(locks.tryLock(`${path}2`, "shared")).toBeUndefined();
  expect(locks.tryLock(path, "shared")).toBeDefined();
});

test("a watch fires when the cgroup empties, and not once released", async () => {
  const { kernel, path } = withCgroup("pids");
  const process = kernel.spawn({ cgroup: path });
  const listener = vi.fn();
  const release = kernel.ports.events.watchFile(`${path}/cgroup.events`, listener);
  process.exit();
  await settle();
  kernel.spawn({ cgroup: path });
  release();
  await settle();
  expect(listener).toHaveBeenCalledOnce();
});

test("a crash after the Nth write keeps that write and loses the next", () => {
  const kernel = createFakeKernel();
  const client = kernel.connect();
  client.crashAfterWrites(2);
  const results = ["a", "b", "c"].map((name) => outcome(() => client.ports.files.mkdir(`${ROOT}/${name}`)));
  expect(results).toEqual(["ok", "ECRASHED", "ECRASHED"]);
  expect(kernel.ports.files.listDirectories(ROOT)).toEqual(["a", "b"]);
});

test("an injected errno hits the chosen operation only, and is logged", () => {
  const { kernel, read, write } = withCgroup("pids");
  kernel.clearWrites();
  kernel.inject({ code: "ENOMEM", operation: "write", path: "pids.max", skip: 1 });
  expect([write("pids.max", 1), write("pids.max", 2), read("pids.max"), write("pids.max", 3)]).toEqual([
    "ok",
    "ENOMEM",
    "1",
    "ok",
  ]);
  expect(kernel.writes.map(({ text, error }) => error ?? text)).toEqual(["1", "ENOMEM", "3"]);
});

test("a race can be staged just before an operation", () => {
  const { kernel, files, path, write } = withCgroup("pids");
  kernel.beforeOperation(() => files.rmdir(path));
  expect(write("pids.max", 1)).toBe("ENOENT");
});

test("a delegated user works inside its subtree and nowhere else", () => {
  const kernel = createFakeKernel({ layout: "systemd" });
  const unit = `${ROOT}/system.slice/app.service`;
  kernel.delegate(unit, 1000);
  const { files } = kernel.connect({ uid: 1000, cgroup: unit }).ports;
  const write = (file: string, text: string) => outcome(() => files.write(`${unit}/${file}`, text));
  files.mkdir(`${unit}/leaf`);
  expect(write("cgroup.subtree_control", "+memory")).toBe("EBUSY");
  expect([write("leaf/cgroup.procs", "0"), write("cgroup.subtree_control", "+memory")]).toEqual(["ok", "ok"]);
  expect([write("leaf/memory.max", "1G"), write("memory.max", "1G")]).toEqual(["ok", "EACCES"]);
  expect(write("leaf/cgroup.procs", `${kernel.spawn({ uid: 1000 }).pid}`)).toBe("EACCES");
  expect(outcome(() => files.mkdir(`${ROOT}/mine`))).toBe("EACCES");
});

test("a cgroup namespace hides what is above, and fences its root's limits", () => {
  const kernel = createFakeKernel({ layout: "systemd" });
  kernel.delegate(`${ROOT}/box`, 0);
  const { files } = kernel.connect({ cgroup: `${ROOT}/box`, cgroupNamespace: true }).ports;
  expect([files.read("/proc/self/cgroup"), files.read("/proc/1/cgroup")]).toEqual(["0::/\n", "0::/../init.scope\n"]);
  expect(outcome(() => files.write(`${ROOT}/memory.max`, "1G"))).toBe("EPERM");
  expect(outcome(() => files.write(`${ROOT}/cgroup.procs`, "1"))).toBe("ENOENT");
});

test("a read-only mount refuses root too", () => {
  const { files } = createFakeKernel().connect({ readOnly: true }).ports;
  expect([outcome(() => files.mkdir(`${ROOT}/a`)), files.isWritable(ROOT)]).toEqual(["EROFS", false]);
  expect(files.read("/proc/self/mountinfo")).toContain(`${ROOT} ro,`);
});

test.each(["4.19", "6.1"] as const)("on %s a device program outlives its loader and can be replaced", (version) => {
  const { kernel, path } = withCgroup("devices", { version });
  const load = (bpf, rule: string) => LoadedProgram.load(bpf, compileDeviceRules([parseDeviceRule(rule)]), "test");
  const loader = kernel.connect();
  const first = load(loader.ports.bpf, "c 1:3 rw");
  new DeviceHook(loader.ports.bpf, path).attach(first);
  loader.crash();
  const process = kernel.spawn({ cgroup: path });
  const opens = () => [3, 5].map((minor) => outcome(() => process.openDevice("c", 1, minor)));
  expect(opens()).toEqual(["ok", "EPERM"]);
  const { bpf } = kernel.ports;
  new DeviceHook(bpf, path).replace(LoadedProgram.open(bpf, first.id), load(bpf, "c 1:5 rw"));
  expect(opens()).toEqual(["EPERM", "ok"]);
  expect(kernel.devicePrograms(path)).toEqual(["test"]);
});

test("a program that cannot run is refused with a log", () => {
  const exitWithoutResult = Uint8Array.of(0x95, 0, 0, 0, 0, 0, 0, 0);
  expect(() => LoadedProgram.load(createFakeKernel().ports.bpf, exitWithoutResult, "bad")).toThrow(VerifierError);
});
