import { runContract } from "@cgwarden/contract";
import { createFakeKernel } from "@cgwarden/fake-fs";
import { detectCgroups } from "@cgwarden/fingerprint";
import { describe, expect, test, vi } from "vitest";
import { backendOver } from "./backend.ts";
import { systemdOn } from "./index.ts";
import { Refusal } from "./manager.ts";

const ROOT = "/sys/fs/cgroup";

function host(layout = "systemd") {
  const kernel = createFakeKernel({ layout });
  const units = new Map();
  const move = (pid, path) => kernel.ports.files.write(`${ROOT}${path}/cgroup.procs`, `${pid}`);
  const manager = {
    async startScope(unit, slice, pid) {
      units.set(unit, `/${slice}/${unit}`);
      kernel.delegate(ROOT + units.get(unit), kernel.process(pid).uid);
      move(pid, units.get(unit));
      return true;
    },
    attach: async (unit, below, pid) => move(pid, units.get(unit) + below),
    cgroupOf: async (unit) => units.get(unit),
    close: vi.fn(),
  };
  const open = (options) =>
    backendOver(async () => manager).open({ ...options, host: detectCgroups(options.ports.files) });
  return { kernel, manager, open };
}

describe("the contract", () => {
  let current = host();
  const kernel = () => {
    current = host();
    return current.kernel;
  };
  runContract(test, { kernel, open: (options) => current.open(options), managed: true });
});

test("two programs of one user share a scope, and write nothing outside it", async () => {
  const { kernel, manager, open } = host();
  const clients = [kernel.connect({ uid: 1000 }), kernel.connect({ uid: 1000 })];
  const [first, second] = await Promise.all(clients.map(({ ports }) => open({ ports, parent: "myapp" })));
  const group = await first.create("a", { memory: { maxBytes: 2 ** 26 } });
  const scope = `${ROOT}/myapp.slice/myapp-groups.scope`;
  expect([group.path, first.parent, await second.list()]).toEqual([
    `${scope}/groups.slice/share.slice/a.scope`,
    "myapp",
    ["a"],
  ]);
  expect(clients.map(({ process }) => process.cgroup())).toEqual([
    `${scope}/cgwarden.scope`,
    `${scope}/cgwarden.scope`,
  ]);
  expect(kernel.writes.filter(({ path }) => !path.startsWith(scope))).toEqual([]);
  expect(manager.close).toHaveBeenCalledTimes(2);
});

test("a second parent, a path and cgroup v1 are each refused with the reason", async () => {
  const { kernel, open } = host();
  await expect(open({ ports: kernel.ports, parent: "a/b" })).rejects.toThrow("name of a slice");
  await open({ ports: kernel.ports, parent: "a" });
  await expect(open({ ports: kernel.ports, parent: "b" })).rejects.toThrow("only one scope");
  const hybrid = host("systemd-hybrid");
  await expect(hybrid.open({ ports: hybrid.kernel.ports })).rejects.toThrow("only on cgroup v2");
});

test("systemd's refusal is quoted, and so is a bus that is not there", async () => {
  const { kernel, manager, open } = host();
  const { ports } = kernel.connect({ uid: 1000 });
  manager.startScope = () => Promise.reject(new Refusal("org.freedesktop.DBus.Error.AccessDenied", "Access denied"));
  await expect(open({ ports })).rejects.toThrow(/cgwarden-groups.scope: Access denied.*enable-linger/);
  vi.stubEnv("DBUS_SESSION_BUS_ADDRESS", "unix:path=/nonexistent/bus");
  await expect(systemdOn("user").open({ ports, host: detectCgroups(ports.files) })).rejects.toThrow(
    /ENOENT \/nonexistent\/bus/,
  );
});
