// ci: v2 v1
// full: v2@6.12 v2@5.10
import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { test } from "node:test";
import { NOMAD_TREES } from "@cgwarden/trees";
import { cgroupVersion, sh, tempDir } from "@cgwarden/vm/guest";
import { migrateCgroups, openCgroups, systemPorts } from "../src/index.ts";
import { cpusOf } from "./support.ts";

const programs = { sleep: "/bin/sleep", nomad: `${tempDir({})}/nomad` };
symlinkSync(programs.sleep, programs.nomad);

for (const tree of NOMAD_TREES.filter(({ version }) => version === cgroupVersion)) {
  test(`${tree.name}: tasks keep their cores through a shrink and a growth, and their cgroups go after them`, async (t) => {
    const children: ChildProcess[] = [];
    const stopAll = () => Promise.all(children.splice(0).map((child) => child.kill("SIGKILL") && once(child, "exit")));
    t.after(async () => {
      await stopAll();
      await sh("find /sys/fs/cgroup -depth -type d -path '*/nomad*' -exec rmdir {} +");
    });
    const tasks = await tree.build({
      files: systemPorts().files,
      async spawn(command, env) {
        const child = spawn(programs[command], ["1000"], { env, stdio: "ignore" });
        children.push(child);
        await once(child, "spawn");
        return child.pid as number;
      },
    });
    const placement = () => [tasks.rawcore, tasks.execore, tasks.raw, tasks.exe].map(cpusOf);

    await assert.rejects(migrateCgroups({ cores: "1-3" }), /rawcore .*sleep.* owns 0/);
    await migrateCgroups({ cores: "0-2" });
    assert.deepEqual(placement(), ["0", "1", "2", "2"]);
    assert.deepEqual(await migrateCgroups({ cores: "0-2" }), { steps: [] });
    await migrateCgroups({ cores: "0-3" });
    assert.deepEqual(placement(), ["0", "1", "2-3", "2-3"]);

    const cgroups = await openCgroups();
    const group = await cgroups.create("new", { cores: 1 });
    assert.deepEqual([await cgroups.removeStale(), placement()], [[], ["0", "1", "3", "3"]]);
    await group.destroy();
    await stopAll();
    await cgroups.removeStale();
    assert.deepEqual([await cgroups.list(), (await cgroups.cores())?.shared], [[], [0, 1, 2, 3]]);
    await cgroups.close();
  });
}
