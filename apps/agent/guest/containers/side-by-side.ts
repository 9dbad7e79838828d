import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { parseCpuSet } from "@cgwarden/core";
import { waitFor } from "@cgwarden/vm/guest";
import { coresOf, logLines, shellJob } from "../service/agent-support.ts";
import { containerJob, IDLE } from "./support.ts";

/** Says "ok" every two seconds for as long as it has its devices, and ends when it does not. */
const USE_DEVICES =
  "while true <>/dev/ptmx && dd if=/dev/zero of=/dev/null count=1 2>/dev/null; do echo ok; sleep 2; done; exit 1";
const FIRST_CORES = "grep Cpus_allowed_list /proc/self/status | cut -f2";

const cores = (pid) => parseCpuSet(coresOf(pid));

/** Containers and `exec` tasks run on while others start and stop, and cores are reserved and released. */
export async function checkSideBySide(agent) {
  const firstLine = async (job) => {
    const allocation = await agent.waitForStatus(job, "running");
    return waitFor(() => logLines(agent.dataDir, allocation)[0]);
  };
  const container = await agent.runContainer("steady", USE_DEVICES);
  await agent.submit(
    shellJob("steady-exec", `echo $$; ${USE_DEVICES}`, { driver: "exec", config: { pid_mode: "host" } }),
  );
  const sharers = [container, Number(await firstLine("steady-exec"))];
  const all = cores(container);
  assert.equal(all.length, 4);

  const owned = [];
  for (const [name, driver] of [
    ["pinned-exec", "exec"],
    ["pinned", agent.driver],
  ]) {
    // The cores that it has at its first instruction.
    const script = `${FIRST_CORES}; ${IDLE}`;
    const options = { driver, resources: { Cores: 1 } };
    await agent.submit(driver === "exec" ? shellJob(name, script, options) : containerJob(name, script, options));
    const own = parseCpuSet(await firstLine(name));
    assert.equal(own.length, 1);
    owned.push(...own);
    const rest = all.filter((core) => !owned.includes(core));
    assert.deepEqual(sharers.map(cores), [rest, rest]);
  }
  await agent.submit(containerJob("late", `${FIRST_CORES}; ${USE_DEVICES}`, { driver: agent.driver }));
  assert.deepEqual(parseCpuSet(await firstLine("late")), cores(container));

  await agent.kill();
  await agent.start(agent.settings);
  const pinned = (await agent.inspect("pinned")).State.Pid;
  assert.deepEqual([cores(pinned), cores(container).length], [[owned[1]], 2]);
  for (const job of ["pinned", "late", "pinned-exec"]) await agent.stop(job);
  await waitFor(() => sharers.every((pid) => cores(pid).length === all.length));

  for (const job of ["steady", "steady-exec"]) {
    const allocation = await agent.allocation(job);
    const { length } = logLines(agent.dataDir, allocation);
    await waitFor(() => logLines(agent.dataDir, allocation).length > length);
    const unusual = (await agent.events(job)).filter(
      ({ Type }) => !/^(Received|Task Setup|Started|Driver)$/.test(Type),
    );
    assert.deepEqual(unusual, []);
  }
  assert.match(readFileSync(`/proc/${container}/cmdline`, "utf8"), /ptmx/);
  await agent.assertNothingLeft();
}
