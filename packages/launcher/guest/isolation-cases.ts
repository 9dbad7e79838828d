import assert from "node:assert/strict";
import { chmodSync, existsSync, mkdirSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { syscall } from "@cgwarden/linux";
import { tempDir } from "@cgwarden/vm/guest";
import { type Bind, type LaunchOptions, launch } from "../src/index.ts";
import { makeCgroup, NOBODY, read, shell } from "./support.ts";

const BUSYBOX = { source: "/usr/bin/busybox" };
const ALL = ["pid", "ipc", "mount"] as const;
const isolated = (...binds: Bind[]): LaunchOptions => ({ namespaces: ALL, root: { binds: [BUSYBOX, ...binds] } });
const status = (keys: string): string => `grep -E '^(${keys}):' /proc/self/status | tr -s '\t\n ' ' '`;

export function isolationCases(): void {
  test("another user gets its groups, no capability, and a stdout that it can reopen", async () => {
    const user = { uid: 1234, gid: 99, groups: [10, 20] };
    const { output } = await shell(`${status("Uid|Gid|Groups|CapPrm")} >/dev/stdout`, { user });
    assert.equal(output, "Uid: 1234 1234 1234 1234 Gid: 99 99 99 99 Groups: 10 20 CapPrm: 0000000000000000");
  });

  test("root and others hold exactly the capabilities given", async () => {
    for (const user of [undefined, NOBODY]) {
      const options = { user, capabilities: ["net_bind_service", "syslog"], noNewPrivileges: true };
      const { output } = await shell(status("CapEff|CapBnd|NoNewPrivs"), options);
      assert.equal(output, "CapEff: 0000000400000400 CapBnd: 0000000400000400 NoNewPrivs: 1");
    }
    assert.equal((await shell(status("CapEff"), { capabilities: [] })).output, "CapEff: 0000000000000000");
  });

  test("an isolated program is process 1, sees only its binds, and leaves the host's mounts alone", async () => {
    const mounts = read("/proc/self/mountinfo");
    const script = "echo $$ /* /proc/[0-9]*; head -c 1 /dev/zero >/dev/null && : </dev/ptmx && readlink /proc/1/ns/ipc";
    const [seen, ipc = ""] = (await shell(script, { ...isolated(), user: NOBODY })).output.split("\n");
    assert.equal(seen, "1 /dev /proc /sys /usr /proc/1");
    assert.match(ipc, /^ipc:/);
    assert.notEqual(ipc, readlinkSync("/proc/self/ns/ipc"));
    assert.equal(read("/proc/self/mountinfo"), mounts);
  });

  test("read-only means the mounts below too, and the kernel's settings, even for root", async () => {
    const [source, writable] = [tempDir(), tempDir()];
    mkdirSync(`${source}/a b`);
    syscall("mount", "tmpfs", `${source}/a b`, "tmpfs", 0, 0);
    const paths = ["/ro/x", "'/ro/a b/x'", "/proc/sys/kernel/hostname", "/sys/kernel/x", "/rw/x"];
    const options = isolated({ source, target: "/ro" }, { source: writable, target: "/rw", writable: true });
    const { output } = await shell(paths.map((path) => `echo guest >${path};`).join(""), options);
    syscall("umount2", `${source}/a b`, 2);
    assert.equal(output.match(/Read-only file system/g)?.length, 4, output);
    assert.equal(read(`${writable}/x`), "guest");
  });

  test("the kernel's memory is empty, even for root", async () => {
    assert.equal((await shell("head -c 4 /proc/kcore | wc -c")).output.trim(), "4");
    assert.equal((await shell("head -c 4 /proc/kcore | wc -c", isolated())).output.trim(), "0");
  });

  test("hidden paths are empty inside a bind, while a bind of something in them works", async () => {
    const source = tempDir({ key: "secret", open: "public" });
    mkdirSync(`${source}/data/task`, { recursive: true });
    mkdirSync(`${source}/data/state`);
    writeFileSync(`${source}/data/task/own`, "own");
    const binds = [BUSYBOX, { source, target: "/host" }, { source: `${source}/data/task`, target: "/local" }];
    const root = { binds, hidden: [`${source}/data`, `${source}/data/state`, `${source}/key`] };
    const { output } = await shell("ls /host/data; cat /host/key /host/open /local/own", { root });
    assert.equal(output, "publicown");
  });

  test("a bind marked noFollow refuses a symlink, and no mount point is made on the host", async () => {
    const folder = tempDir();
    symlinkSync("/etc", `${folder}/link`);
    await assert.rejects(shell("true", isolated({ source: `${folder}/link`, noFollow: true })), { code: "ELOOP" });
    const outer = { source: folder, target: "/rw", writable: true, noFollow: true };
    await assert.rejects(shell("true", isolated(outer, { source: "/etc", target: "/rw/new" })), /must exist/);
    assert.equal(existsSync(`${folder}/new`), false);
  });

  test("a second program joins the namespaces and the cgroup of a first, on a terminal of theirs", async () => {
    const cgroup = makeCgroup();
    const source = tempDir({ mark: "inside" });
    chmodSync(`${source}/mark`, 0o644);
    const common = { cgroup, user: NOBODY, env: {}, capabilities: [] };
    const task = await launch([BUSYBOX.source, "sleep", "600"], { ...common, ...isolated({ source, target: "/x" }) });
    const script = `tty; cat /x/mark; echo; tr '\\0' ' ' </proc/1/cmdline; echo; grep -q ${cgroup.name} /proc/self/cgroup && exit 3`;
    const joined = await launch([BUSYBOX.source, "sh", "-c", script], {
      ...common,
      join: { pid: task.pid, namespaces: ALL },
      stdio: { rows: 24, columns: 80 },
    });
    const screen = await text(joined.terminal as NodeJS.ReadableStream);
    assert.equal(screen, "/dev/pts/0\r\ninside\r\n/usr/bin/busybox sleep 600 \r\n");
    assert.deepEqual(await joined.exited, { code: 3 });
    assert.equal((await shell("readlink /proc/self/ns/pid")).output, readlinkSync("/proc/self/ns/pid"));
    task.kill("SIGKILL");
    assert.deepEqual(await task.exited, { signal: 9 });
    await assert.rejects(shell("true", { join: { pid: task.pid, namespaces: ALL } }), /cannot join the pid namespace/);
  });

  test("a missing program is an error inside a root too", async () => {
    await assert.rejects(launch(["/bin/sh"], isolated()), { code: "ENOENT", message: /cannot run \/bin\/sh/ });
  });
}
