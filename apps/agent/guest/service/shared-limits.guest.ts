// ci: v2
// full: v1
// numa-nodes: 2
// timeout: 600
import assert from "node:assert/strict";
import { mkdirSync, readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { launch } from "@cgwarden/launcher";
import { cgroupRoot, cgroupVersion, cli, sh, waitFor } from "@cgwarden/vm/guest";
import { Agent, cgroupOf, coresOf, idle, pidsOf, shellJob } from "./agent-support.ts";

const agent = new Agent();
const read = (path) => readFileSync(path, "utf8").trim();
before(() =>
  agent.start({ client: "task_budget {\nmemory = 200\npids = 99\n}", rawExec: 'denied_envvars = ["*_TOKEN"]' }),
);
after(() => agent.finish());

test("the budget kills a task that is within its own limit, and the scheduler promises no more", async () => {
  const hog = { type: "batch", resources: { MemoryMaxMB: -1 } };
  await agent.submit(shellJob("hog", "exec dd if=/dev/zero of=/dev/null bs=400M count=1", hog));
  await agent.waitForEvent("hog", /OOM Killed/);
  assert.equal(read(`${cgroupRoot}/${cgroupVersion === 2 ? "nomad.slice" : "pids/nomad"}/pids.max`), "99");
  await agent.submit(shellJob("large", idle("large"), { resources: { MemoryMB: 201 } }));
  assert.match(JSON.stringify(await agent.call("job/large/evaluations")), /"DimensionExhausted":\{"memory"/);
});

test("a task that requires a NUMA node gets one that has room, with its memory, and top shows it", async () => {
  await agent.runIdle("first", { resources: { Cores: 1 } });
  const pid = await agent.runIdle("near", { resources: { Cores: 2, NUMA: { Affinity: "require" } } });
  assert.deepEqual([coresOf(pid), /Mems_allowed_list:\s(.*)/.exec(read(`/proc/${pid}/status`))?.[1]], ["2-3", "1"]);
  const table = await sh(`setpriv --reuid 65534 ${process.execPath} ${cli} top --cgroup /`, { cwd: "/" });
  assert.match(table, new RegExp(`^\\S*${(await agent.allocation("near"))?.ID}\\S* .* 32M `, "m"));
  await agent.stopAll();
});

test("a task runs in the cgroup that it names, without the denied variables, and its stop spares a stranger there", async () => {
  const directory = `${cgroupRoot}/${cgroupVersion === 2 ? "" : "memory/"}mine`;
  mkdirSync(directory);
  const membership = cgroupVersion === 2 ? { version: 2, directory } : { version: 1, directories: [directory] };
  const stranger = await launch(["sleep", "1000"], { cgroup: { membership } });
  const override = (path) =>
    cgroupVersion === 2 ? { cgroup_v2_override: path } : { cgroup_v1_override: [{ memory: path }] };
  const job = shellJob("guest", idle("guest"), {
    config: { ...override("mine"), denied_envvars: ["HOME", "NOMAD_D*"] },
  });
  Object.assign(job.TaskGroups[0].Tasks[0], { User: "nobody", Env: { MY_TOKEN: "x", KEPT: "y" } });
  await agent.submit(job);
  const pid = await waitFor(() => pidsOf("guest")[0]);
  const names = read(`/proc/${pid}/environ`)
    .split("\0")
    .map((entry) => entry.split("=")[0]);
  assert.deepEqual(
    [cgroupOf(pid), ["MY_TOKEN", "HOME", "NOMAD_DC", "KEPT", "USER"].filter((it) => names.includes(it))],
    [directory, ["KEPT", "USER"]],
  );
  await agent.stop("guest");
  await agent.waitForStatus("guest", "complete");
  assert.equal(read(`${directory}/cgroup.procs`), `${stranger.pid}`);
  stranger.kill();
  await agent.submit(shellJob("lost", "true", { config: override("nonesuch") }));
  await agent.waitForEvent("lost", /nonesuch.*does not exist/);
  await assert.rejects(
    agent.submit(shellJob("both", "true", { config: override("mine"), resources: { Cores: 1 } })),
    /cannot have cores/,
  );
});
