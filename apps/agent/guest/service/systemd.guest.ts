// full: systemd systemd-v1
// cpus: 2
// timeout: 600
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { cgroupVersion, cli, sh, waitFor } from "@cgwarden/vm/guest";
import {
  Client,
  cgroupOf,
  configText,
  coresOf,
  keeperPids,
  killKeeper,
  memoryLimitFile,
  pidsOf,
  shellJob,
  taskCgroups,
} from "./agent-support.ts";

const client = new Client("/var/lib/cgwarden");

before(async () => {
  cpSync(join(cli, "../../systemd"), "/etc/systemd/system", { recursive: true });
  mkdirSync("/etc/cgwarden.d", { recursive: true });
  writeFileSync("/etc/cgwarden.d/agent.hcl", configText());
  writeFileSync("/usr/local/bin/cgwarden", `#!/bin/sh\nexec ${process.execPath} ${cli} "$@"\n`, { mode: 0o755 });
  await sh(`echo cgwarden:x:990:990::/:/bin/false >>/etc/passwd; echo cgwarden:x:990: >>/etc/group`);
  await systemctl("daemon-reload");
});

function systemctl(words: string): Promise<string> {
  return sh(`systemctl ${words} || { journalctl --no-pager -n 40 -u 'cgwarden*'; false; }`);
}

async function survivesReloadAndRestart(unit: string, uid: number, driver: string): Promise<void> {
  await systemctl(`start ${unit}`);
  const pinned = await client.runIdle("pinned", { resources: { Cores: 1 } });
  const sharer = await client.runIdle("sharer", { driver });
  const look = () => ({
    pids: [...pidsOf("pinned"), ...pidsOf("sharer")],
    keepers: keeperPids(),
    cgroups: [pinned, sharer].map((pid) => readFileSync(`/proc/${pid}/cgroup`, "utf8")),
    cores: [pinned, sharer].map(coresOf),
    limits: [pinned, sharer].map((pid) => Number(readFileSync(memoryLimitFile(pid), "utf8"))),
  });
  const expected = look();
  assert.deepEqual(expected.limits, [2 ** 25, 2 ** 25]);
  assert.match(expected.cores[0] ?? "", /^\d$/);
  assert.match(readFileSync(`/proc/${pinned}/status`, "utf8"), new RegExp(`^Uid:\\s+${uid}\\s`, "m"));
  assert.equal(readFileSync(`/proc/${pinned}/oom_score_adj`, "utf8"), "0\n");
  assert.doesNotMatch(readFileSync(`/proc/${pinned}/environ`, "utf8"), /NOTIFY_SOCKET/);

  await systemctl(`reload ${unit}`);
  await waitFor(() => sh(`journalctl -u ${unit} | grep "reloaded the configuration"`));
  for (const step of ["daemon-reload", `restart ${unit}`, "daemon-reload"]) {
    await systemctl(step);
    assert.deepEqual(look(), expected, `after ${step}`);
  }
  await client.submit(shellJob("hog", "exec tail /dev/zero", { type: "batch" }));
  await client.waitForEvent("hog", /^Out Of Memory/);

  await killKeeper();
  await waitFor(() => keeperPids().length === 1);
  assert.match(cgroupOf(await client.runIdle("later")), /\/nomad/);
  assert.deepEqual(look().pids, expected.pids);
  await client.stopAll();
  assert.deepEqual(await taskCgroups(), []);
  await systemctl(`stop ${unit} cgwarden-keeper`);
  await waitFor(() => keeperPids().length === 0);
  rmSync(client.dataDir, { recursive: true });
}

test("as root, tasks and limits survive daemon-reload and restart", () =>
  survivesReloadAndRestart("cgwarden", 0, "exec"));

// systemd delegates no v1 controller to an unprivileged user.
if (cgroupVersion === 2) {
  test("as an unprivileged user, tasks and limits survive daemon-reload and restart", () =>
    survivesReloadAndRestart("cgwarden-unprivileged", 990, "raw_exec"));
}
