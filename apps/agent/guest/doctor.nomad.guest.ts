// full: v2
// cpus: 2
// nomad: 1.5.6 1.11.3
// fresh
// timeout: 900
import assert from "node:assert/strict";
import { test } from "node:test";
import { cli, run } from "@cgwarden/vm/guest";
import { runDoctor } from "./doctor-support.ts";
import { startNomad } from "./real-nomad.ts";

/** Moves a shell into the cgroup, and sees what the kernel says. */
async function opensNull(directory) {
  return (await run(["sh", "-c", 'echo 0 >"$0/cgroup.procs" && : </dev/null', directory])).code === 0;
}

test("after Nomad 1.5.6 starts a second allocation, doctor names the first one's deny-all program", async () => {
  const { runJob } = await startNomad("1.5.6");
  await runJob("first", "exec", 903);
  await runJob("second", "exec", 904);
  const { code, findings } = await runDoctor();
  assert.equal(code, 1);
  const denied = findings.find(({ id, subject }) => id === "devices-denied" && subject.endsWith(".first.scope"));
  assert.match(denied.message, /cannot open \/dev\/null.*denies every device/);
  assert.match(denied.remedy, /Nomad 1\.5/);
  assert.equal(await opensNull(denied.subject), false);
});

test("beside Nomad 1.11.3 doctor finds nothing, and the node attributes agree with Nomad's", async () => {
  const { node, runJob } = await startNomad("1.11.3");
  await runJob("pinned", "exec", 901, { Cores: 1 });
  const { code, findings, trees } = await runDoctor();
  assert.deepEqual({ code, findings }, { code: 0, findings: [] });
  assert.equal(
    trees[0].tasks.find(({ name }) => name.endsWith(".pinned")).devices[0].summary,
    "allows the default devices",
  );

  const theirs = (await node()).Attributes;
  const ours = JSON.parse((await run([cli, "fingerprint", "--json"])).stdout).attributes;
  const names =
    "cpu.arch cpu.modelname cpu.numcores cpu.reservablecores kernel.arch kernel.name kernel.version memory.totalbytes numa.node.count numa.node0.cores os.cgroups.version os.name os.version unique.hostname";
  const pick = (attributes) => names.split(" ").map((name) => `${name}=${attributes[name]}`);
  assert.deepEqual(pick(ours), pick(theirs));
  // SIGNULL stands for sending none, which we do not offer.
  assert.deepEqual(
    theirs["os.signals"].split(",").filter((signal) => !ours["os.signals"].split(",").includes(signal)),
    ["SIGNULL"],
  );
});
