// ci: systemd
// full: systemd@5.10
// fresh
// timeout: 600
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { test } from "node:test";
import { type ManagedBackend, openCgroups, parseDeviceRule, systemPorts } from "@cgwarden/cgroups";
import { runContract } from "@cgwarden/contract";
import { launch } from "@cgwarden/launcher";
import { childPath, START_USER_MANAGER, scratchDisk, sh } from "@cgwarden/vm/guest";
import { systemd } from "../src/index.ts";

const [major, minor] = readFileSync(`/sys/block/${basename(scratchDisk)}/dev`, "utf8")
  .split(":")
  .map(Number);
const open = (options): Promise<ManagedBackend> => openCgroups({ ...options, backend: systemd });

runContract(test, { kernel: systemPorts(), open, managed: true, disk: { major, minor } });

test("groups keep their limits, cores, devices and processes across a reload and a re-execution of systemd", async () => {
  const cgroups = await open({ parent: "contract.slice" });
  const limits = {
    cores: 1,
    cpu: { quota: 0.5 },
    memory: { maxBytes: 2 ** 26 },
    devices: [parseDeviceRule("c 1:3 rw")],
  };
  const [pool, empty] = [await cgroups.create("pool", limits), await cgroups.create("empty", { pids: { max: 5 } })];
  const job = await pool.children.create("job", { pids: { max: 9 } });
  const { pid } = await launch(["sleep", "1000"], { cgroup: job });
  await sh("systemctl daemon-reload && systemctl daemon-reexec && systemctl start dbus");
  assert.match(
    await sh("systemctl show -p Delegate -p Slice contract-groups.scope"),
    /Slice=contract.slice\nDelegate=yes/,
  );
  const drift = [
    await pool.ensure(limits),
    await job.ensure({ pids: { max: 9 } }),
    await empty.ensure({ pids: { max: 5 } }),
  ];
  assert.deepEqual([drift.flat(), await job.processes()], [[], [pid]]);
  for (const group of [pool, empty]) await group.destroy();
  await cgroups.close();
});

test("a user's programs share a scope on the user's bus, with no set-up, and it ends with the last of them", async () => {
  const asUser = "XDG_RUNTIME_DIR=/run/user/1000 setpriv --reuid 1000 --regid 1000 --clear-groups";
  await sh(START_USER_MANAGER);
  const found = JSON.parse(
    await sh(`${asUser} ${process.execPath} ${childPath(new URL("user.child.ts", import.meta.url))}`, { cwd: "/" }),
  );
  assert.match(found.path, /user@1000.service\/myapp.slice\/myapp-groups.scope\/groups.slice\/share.slice\/hog.scope$/);
  assert.deepEqual([found.oomKills, found.seenBySecond, found.drift], [1, ["hog"], []]);
  await sh(`while ${asUser} systemctl --user -q is-active myapp-groups.scope; do sleep 1; done`);
});
