import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { cgroupRoot, cgroupVersion, kernel, waitFor } from "@cgwarden/vm/guest";
import { launch } from "../src/index.ts";
import { makeCgroup, read, shell } from "./support.ts";

const SLEEP = ["/usr/bin/busybox", "sleep", "600"];
const MEMORY_LIMIT = cgroupVersion === 2 ? "memory.max" : "memory.limit_in_bytes";

export function cgroupCases(): void {
  test("a program starts in its cgroup, and nothing else is in there", async () => {
    const cgroup = makeCgroup();
    const { output } = await shell("cat /proc/self/cgroup", { cgroup });
    assert.equal(
      output.split("\n").filter((line) => line.endsWith(`/${cgroup.name}`)).length,
      cgroupVersion === 2 ? 1 : 3,
    );
    const child = await launch(SLEEP, { cgroup });
    assert.equal(read(cgroup.file("cgroup.procs")), `${child.pid}`);
    child.kill();
    assert.deepEqual(await child.exited, { signal: 15 });
  });

  test("every exit of a burst is reported with its own code", async () => {
    const cgroup = makeCgroup();
    const results = await Promise.all(Array.from({ length: 40 }, (_, code) => shell(`exit ${code}`, { cgroup })));
    assert.deepEqual(
      results.map(({ exit }) => exit.code),
      results.map((_, code) => code),
    );
  });

  test("running out of memory kills the program and spares its parent", async () => {
    const cgroup = makeCgroup();
    writeFileSync(cgroup.file(MEMORY_LIMIT), "4M");
    assert.deepEqual((await shell("exec dd if=/dev/zero of=/dev/null bs=32M count=1", { cgroup })).exit, { signal: 9 });
  });

  test("a limit too low to start under fails that launch alone", async () => {
    const cgroup = makeCgroup();
    writeFileSync(cgroup.file(MEMORY_LIMIT), "0");
    const outcome = await shell("exit 0", { cgroup }).then(
      ({ exit }) => (exit.signal === undefined ? "ran" : "killed"),
      (error) => error.message,
    );
    assert.match(outcome, /killed|memory|ENOMEM/);
    assert.equal((await shell("echo fine")).output, "fine");
  });

  test("a start that waits in a frozen cgroup holds up no other", async () => {
    const cgroup = makeCgroup();
    const [file, frozen, thawed] =
      cgroupVersion === 2 ? ["cgroup.freeze", "1", "0"] : ["freezer.state", "FROZEN", "THAWED"];
    writeFileSync(cgroup.file(file), frozen);
    const waiting = shell("echo thawed", { cgroup });
    await waitFor(() => read(cgroup.file("cgroup.procs")) !== "", "the child to join");
    assert.equal((await shell("echo free")).output, "free");
    writeFileSync(cgroup.file(file), thawed);
    assert.equal((await waiting).output, "thawed");
  });

  // `cgroup.kill` came in Linux 5.14.
  if (cgroupVersion === 2 && kernel !== "5.10") {
    test("a cgroup that has been killed takes new programs", async () => {
      const cgroup = makeCgroup();
      for (let round = 0; round < 3; round++) {
        const child = await launch(SLEEP, { cgroup });
        writeFileSync(cgroup.file("cgroup.kill"), "1");
        assert.deepEqual(await child.exited, { signal: 9 });
        assert.equal((await shell("echo again", { cgroup })).output, "again");
      }
    });
  }

  if (cgroupVersion === 2) {
    test("a cgroup that cannot hold processes is an error that names it", async () => {
      const cgroup = makeCgroup();
      writeFileSync(cgroup.file("cgroup.subtree_control"), "+memory");
      await assert.rejects(shell("true", { cgroup }), { code: "EBUSY", message: new RegExp(cgroup.name) });
    });
  } else {
    test("a cpuset with no CPUs is an error that says so", async () => {
      const directory = `${cgroupRoot}/cpuset/empty-${process.pid}`;
      mkdirSync(directory);
      const cgroup = { membership: { version: 1, directories: [directory] } } as const;
      await assert.rejects(shell("true", { cgroup }), { code: "ENOSPC", message: /no CPUs/ });
    });
  }
}
