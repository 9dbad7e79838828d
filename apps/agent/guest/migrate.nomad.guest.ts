// full: v1
// nomad: 1.6.3 1.11.3
// fresh
// timeout: 1200
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { parseCpuSet } from "@cgwarden/core";
import { cgroupRoot, cli, run, tempDir } from "@cgwarden/vm/guest";
import { runDoctor } from "./doctor-support.ts";
import { spawnNomad, startNomad } from "./real-nomad.ts";

const PARENT = `${cgroupRoot}/cpuset/nomad`;
const SMALLER = "0-2";

const statusOf = (pid, key) =>
  new RegExp(`^${key}:\\s*(\\S+)`, "m").exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1];
const coresOf = (pid) => parseCpuSet(statusOf(pid, "Cpus_allowed_list"));

/** What Nomad 1.6.3 leaves when it is killed under sharing and pinned tasks of both drivers. */
async function leaveOldTree() {
  const dataDir = tempDir();
  const { agent, runJob } = await startNomad("1.6.3", { dataDir });
  const [raw, exec, pinnedRaw, pinnedExec] = await Promise.all([
    runJob("raw", "raw_exec", 9001),
    runJob("exec", "exec", 9002),
    runJob("pinned-raw", "raw_exec", 9003, { Cores: 1 }),
    runJob("pinned-exec", "exec", 9004, { Cores: 1 }),
  ]);
  await agent.stop("SIGKILL");
  assert.equal(coresOf(pinnedExec).length, 1);
  return { dataDir, pids: { raw, exec, pinnedRaw, pinnedExec }, ownedCore: coresOf(pinnedExec) };
}

function assertTasksKept({ pids, ownedCore }) {
  for (const pid of Object.values(pids)) assert.equal(statusOf(pid, "State"), "S");
  assert.deepEqual(coresOf(pids.pinnedExec), ownedCore);
}

async function migrateAndUpgrade(old) {
  const { code, output } = await run([cli, "migrate", "--cores", SMALLER]);
  assert.equal(code, 0, output);
  assertTasksKept(old);
  assert.deepEqual(Object.values(old.pids).map(coresOf), [[2], [2], [1 - old.ownedCore[0]], old.ownedCore]);
  assert.equal(readFileSync(`${PARENT}/cpuset.cpus`, "utf8").trim(), SMALLER);
  assert.deepEqual(
    ["shared", "reserved"].filter((name) => existsSync(`${PARENT}/${name}`)),
    [],
  );

  assert.deepEqual((await runDoctor("--cores", SMALLER)).findings, []);

  const { node } = await startNomad("1.11.3", { dataDir: old.dataDir, cores: SMALLER });
  assert.equal((await node()).Attributes["cpu.reservablecores"], "3");
  assertTasksKept(old);
}

test("doctor names the tree of Nomad 1.6.3; after migrate, 1.11.3 starts on fewer cores with every task alive", async () => {
  const old = await leaveOldTree();
  const { code, findings } = await runDoctor();
  const subjects = (wanted) => findings.filter(({ id }) => id === wanted).map(({ subject }) => subject);
  assert.equal(code, 1);
  assert.deepEqual(subjects("legacy-tree"), [`${PARENT}/reserved`, `${PARENT}/shared`]);
  assert.deepEqual(subjects("leaked-cgroup"), []);
  assert.ok(subjects("blocked-resize").includes(`${PARENT}/shared`));
  await migrateAndUpgrade(old);
});

test("without migrate, Nomad 1.11.3 fails with EBUSY; it starts once the tree is migrated", async () => {
  const old = await leaveOldTree();
  const refused = spawnNomad("1.11.3", { dataDir: old.dataDir, cores: SMALLER });
  await refused.waitForOutput(/cpuset.*device or resource busy/, 180_000);
  assert.notEqual((await refused.exited).code, 0);
  await migrateAndUpgrade(old);
});
