// ci: v2
// full: systemd v2@6.12
import assert from "node:assert/strict";
import { test } from "node:test";
import { childPath, layout, sh, tempDir } from "@cgwarden/vm/guest";

const tenant = `${process.execPath} ${childPath(new URL("tenant.child.ts", import.meta.url))}`;
const NOBODY = "setpriv --reuid 65534 --regid 65534 --clear-groups";
const ROOT = "/sys/fs/cgroup";

const outcome = async (script: string) => JSON.parse(await sh(script, { cwd: "/" }));
const enter = (name: string) =>
  `echo +cpuset +cpu +memory +pids +io >${ROOT}/cgroup.subtree_control; mkdir ${ROOT}/${name}; echo 0 >${ROOT}/${name}/cgroup.procs`;

function inContainer(name: string, mountOptions: string): string {
  const script = `umount ${ROOT}; mount -t cgroup2 none ${ROOT}; mount -o remount,bind,${mountOptions} ${ROOT}; sleep 1000 >&- 2>&- & ${tenant}`;
  return `${enter(name)}; unshare --cgroup --mount sh -e ${tempDir({ script })}/script`;
}

if (layout === "systemd") {
  test("a service with Delegate=yes builds its tree inside its own unit, without root", async () => {
    const found = await outcome(`systemd-run -q --wait --pipe --unit tenant -p Delegate=yes -p User=nobody ${tenant}`);
    assert.deepEqual(
      [found.path, found.oomKills],
      [`${ROOT}/system.slice/tenant.service/nomad.slice/reserve.slice/hog.scope`, 1],
    );
  });
} else {
  test("a user builds the tree in the cgroup delegated to it, and is told that device filters need root", async () => {
    const files = ["", "cgroup.procs", "cgroup.subtree_control", "cgroup.threads"].map(
      (file) => `${ROOT}/mine/${file}`,
    );
    const found = await outcome(`${enter("mine")}; chown 65534 ${files.join(" ")}; exec ${NOBODY} ${tenant}`);
    assert.deepEqual(
      [found.path, found.oomKills],
      [`${ROOT}/mine/nomad.slice/reserve.slice/hog.scope`, 1],
      found.message,
    );
    assert.match(found.devices, /needs root/);
  });

  test("a container with processes in its root cgroup works", async () => {
    const found = await outcome(inContainer("container", "rw"));
    assert.deepEqual(found, { path: `${ROOT}/nomad.slice/reserve.slice/hog.scope`, oomKills: 1 });
  });

  test("a container with a read-only mount is told so", async () => {
    assert.equal((await outcome(inContainer("locked", "ro"))).reason, "read-only");
  });
}

test("a user with no delegated cgroup is told how to get one", async () => {
  const found = await outcome(`${NOBODY} ${tenant}`);
  assert.equal(found.reason, "permission");
  assert.match(found.message, /Delegate=yes/);
});
