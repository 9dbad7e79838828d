import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readlinkSync } from "node:fs";
import { constants, hostname } from "node:os";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { launch } from "../src/index.ts";
import { makeCgroup, NOBODY, read, shell } from "./support.ts";

const BUSYBOX = "/usr/bin/busybox";
const UNDER_INIT = { namespaces: ["pid"], init: true, root: { binds: [{ source: BUSYBOX }] }, user: NOBODY } as const;

export function sandboxCases(): void {
  test("Node's uid and gid are honoured, and root's groups are left behind", async () => {
    const ids = "echo $(id -u) $(id -G)";
    assert.equal((await shell(ids, { uid: 1234, gid: 99 })).output, "1234 99");
    assert.equal((await shell(ids, { uid: 65534 })).output, "65534 65534");
    assert.equal((await shell(ids, { gid: 99 })).output, "0 99");
  });

  test("a new network has only loopback, up, and both it and a hostname can be joined", async () => {
    const look = "hostname; readlink /proc/self/ns/net; ip -o link | cut -d' ' -f2,3";
    const before = hostname();
    const first = await launch([BUSYBOX, "sleep", "100"], { namespaces: ["network", "uts"], hostname: "box" });
    const expected = `box\n${readlinkSync(`/proc/${first.pid}/ns/net`)}\nlo: <LOOPBACK,UP,LOWER_UP>`;
    const joinFiles = { network: `/proc/${first.pid}/ns/net`, uts: `/proc/${first.pid}/ns/uts` };
    assert.equal((await shell(look, { join: { pid: first.pid, namespaces: ["network", "uts"] } })).output, expected);
    assert.equal((await shell(look, { joinFiles })).output, expected);
    await assert.rejects(shell(":", { joinFiles: { network: joinFiles.uts } }), /not a namespace of that kind/);
    first.kill();
    assert.deepEqual([hostname(), expected.includes(readlinkSync("/proc/self/ns/net"))], [before, false]);
  });

  test("an init reaps orphans, hides its memory, and ends with the program's own exit", async () => {
    const script = "(true &); (true &); sleep 1; echo $$ /proc/[0-9]*; cat /proc/1/environ; sleep 100 & exit 42";
    const cgroup = makeCgroup();
    const { output, exit } = await shell(script, { ...UNDER_INIT, cgroup });
    assert.match(output, /^2 \/proc\/1 \/proc\/2\n.*Permission denied$/);
    assert.deepEqual([exit, read(cgroup.file("cgroup.procs"))], [{ code: 42 }, ""]);
    assert.deepEqual((await shell("kill -SEGV $$", UNDER_INIT)).exit, { signal: constants.signals.SIGSEGV });
  });

  test("an init passes signals on, says why a program cannot start, and leaks no descriptor", async () => {
    const descriptors = readdirSync("/proc/self/fd").length;
    for (const signal of ["SIGTERM", "SIGUSR1", "SIGKILL"] as const) {
      const child = await launch([BUSYBOX, "sleep", "100"], UNDER_INIT);
      child.kill(signal);
      assert.deepEqual(await child.exited, { signal: constants.signals[signal] });
    }
    await assert.rejects(launch(["/no/such"], UNDER_INIT), { code: "ENOENT" });
    assert.equal(readdirSync("/proc/self/fd").length, descriptors);
  });

  test("under an init a program has its terminal, and gets Ctrl-C once", async () => {
    const script = "trap 'echo got' INT; echo ready; sleep 3; sleep 1; echo end";
    const { terminal } = await launch([BUSYBOX, "sh", "-c", script], {
      ...UNDER_INIT,
      stdio: { rows: 9, columns: 40 },
    });
    assert.ok(terminal);
    await once(terminal, "readable");
    terminal.write("\x03");
    assert.match((await text(terminal)).replace(/\s|\^C/g, ""), /^readygotend$/);
  });

  test("a timeout ends a program that is process 1", async () => {
    const child = await launch([BUSYBOX, "sleep", "100"], { namespaces: ["pid"], timeout: 100 });
    assert.deepEqual(await child.exited, { signal: constants.signals.SIGKILL });
  });

  test("a filter holds under an init and another user", async () => {
    const { output } = await shell("mkdir /x; grep Seccomp: /proc/2/status", {
      ...UNDER_INIT,
      seccomp: { deny: ["mkdir", "mkdirat"] },
    });
    assert.match(output, /not permitted\nSeccomp:\s2$/);
  });
}
