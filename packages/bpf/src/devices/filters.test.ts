import { InvalidInputError, parseDeviceRule } from "@cgwarden/core";
import { expect, test } from "vitest";
import { createStubPort, refuse } from "../../test/stub-port.ts";
import {
  compileDeviceRules,
  DeviceFilters,
  DeviceHook,
  LoadedProgram,
  listDevicePrograms,
  VerifierError,
} from "../index.ts";

const [LOAD, ATTACH, DETACH] = [5, 8, 9];
const rules = (minor) => [parseDeviceRule(`c 1:${minor} rw`)];
const listed = (port) => listDevicePrograms(port, "/a").map(({ name, rules }) => [name, rules]);

function attachStranger(port) {
  const program = LoadedProgram.load(port, compileDeviceRules(rules(3)), "sd_devices");
  new DeviceHook(port, "/a").attach(program);
  program.close();
}

test.each([true, false])("64 updates leave one program of ours, and the stranger's (can replace: %s)", (canReplace) => {
  const port = createStubPort({ canReplace });
  attachStranger(port);
  const filters = new DeviceFilters(port);
  filters.set("/a", rules(0));
  port.before = () => expect(port.attachedTo("/a").length).toBeGreaterThan(1);
  for (let minor = 1; minor <= 64; minor++) filters.set("/a", rules(minor));
  expect(listed(port)).toEqual([
    ["sd_devices", rules(3)],
    ["cgwarden_dev", rules(64)],
  ]);
});

test("a stranger's program with our very rules is not taken for ours", () => {
  const port = createStubPort();
  attachStranger(port);
  const filters = new DeviceFilters(port);
  expect([filters.check("/a", rules(3)), filters.read("/a"), filters.remove("/a")]).toEqual([
    "missing",
    "unrestricted",
    false,
  ]);
  expect(port.attachedTo("/a")).toHaveLength(1);
});

test("cgroups with the same rules share one loaded program", () => {
  const port = createStubPort();
  const filters = new DeviceFilters(port);
  for (const directory of ["/a", "/b", "/c"]) filters.set(directory, rules(3));
  expect(port.programs).toHaveLength(1);
});

test("the cache is bounded, and closing it leaves no descriptor and every filter", () => {
  const port = createStubPort();
  const filters = new DeviceFilters(port);
  for (let minor = 0; minor < 200; minor++) filters.set(`/${minor}`, rules(minor));
  expect(port.descriptors.size).toBe(32);
  expect(filters.check("/0", rules(0))).toBe("same");
  filters.close();
  expect(port.descriptors.size).toBe(0);
  expect(port.attachedTo("/199")).toHaveLength(1);
});

test("another process knows our filter, reads it back and does not attach it again", () => {
  const port = createStubPort();
  new DeviceFilters(port).set("/a", rules(3));
  const successor = new DeviceFilters(port);
  expect(successor.read("/a")).toEqual(rules(3));
  expect([successor.check("/a", rules(3)), successor.check("/a", rules(5))]).toEqual(["same", "different"]);
  expect(successor.set("/a", rules(3))).toBe(false);
});

test("a two-step replacement that was cut short is finished by the next", () => {
  const port = createStubPort({ canReplace: false });
  const filters = new DeviceFilters(port);
  filters.set("/a", rules(3));
  port.before = (command) => command === DETACH && refuse("ENOMEM");
  expect(() => filters.set("/a", rules(5))).toThrow(/detach .* \/a: ENOMEM/);
  port.before = () => {};
  expect(filters.check("/a", rules(5))).toBe("different");
  expect(filters.set("/a", rules(5))).toBe(true);
  expect(listed(port)).toEqual([["cgwarden_dev", rules(5)]]);
});

test("a filter that someone detaches during an update is attached afresh", () => {
  const port = createStubPort();
  const filters = new DeviceFilters(port);
  filters.set("/a", rules(3));
  port.before = (command) => command === ATTACH && port.attachedTo("/a").pop();
  filters.set("/a", rules(5));
  expect(listed(port)).toEqual([["cgwarden_dev", rules(5)]]);
});

test("bad rules are refused before any system call", () => {
  const port = createStubPort();
  port.before = () => expect.unreachable();
  expect(() => new DeviceFilters(port).set("/a", [{ ...rules(3)[0], major: -1 }])).toThrow(InvalidInputError);
});

test("a missing cgroup and a missing privilege are named", () => {
  const port = createStubPort();
  expect(() => new DeviceFilters(port).set("/gone", [])).toThrow("cannot open /gone: ENOENT (the cgroup is gone)");
  port.before = () => refuse("EPERM");
  expect(new DeviceFilters(port).unavailable()).toMatch(/EPERM.*need root/);
});

test("a load interrupted by a signal is tried again", () => {
  const port = createStubPort();
  let interruptions = 2;
  port.before = (command) => command === LOAD && interruptions-- > 0 && refuse("EAGAIN");
  expect(new DeviceFilters(port).set("/a", [])).toBe(true);
});

test("a refused program carries the end of the verifier's log, even a long one", () => {
  const port = createStubPort();
  const log = Buffer.from(`${"0: (b7) r1 = 0\n".repeat(10_000)}R0 !read_ok\n`);
  port.before = (_, target) => {
    target(32)?.set(log.subarray(0, target(32).length));
    refuse(target(32)?.length < log.length ? "ENOSPC" : "EACCES");
  };
  const load = () => LoadedProgram.load(port, compileDeviceRules([]), "mine");
  expect(load).toThrow(VerifierError);
  expect(load).toThrow(/EACCES.*R0 !read_ok/);
});
