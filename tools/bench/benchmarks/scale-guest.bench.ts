// guest: v2
// memory: 4096
// timeout: 900
// 2,000 tasks with cgroups on, beside the first 200 of them: what a start costs, and a task that reserves a core.
import { cli, sh } from "@cgwarden/vm/guest";
import { roomForAll, startAgent } from "../src/agents/agent.ts";
import { startTasks, stopTasks } from "../src/agents/workload.ts";
import { interleave, report } from "../src/index.ts";

const [FEW, MANY] = [200, 2000];
/** This much more for each task, and it is no longer called linear. */
const LINEAR_TOLERANCE = 1.25;

await sh(`prlimit --pid ${process.pid} --nofile=65536`);
const agent = await startAgent([process.execPath, cli], [roomForAll()], true);

async function timeReservation(): Promise<number> {
  const owner = await startTasks(agent, 1, { Resources: { Cores: 1, MemoryMB: 128 } });
  await stopTasks(agent, owner);
  return owner.startMs;
}

async function add(count: number): Promise<Record<"startMs" | "reserveMs", number>> {
  const { startMs } = await startTasks(agent, count);
  return { startMs: startMs / count, ...(await interleave({ reserveMs: timeReservation }, { rounds: 3 })) };
}

await stopTasks(agent, await startTasks(agent, 1));
const [few, many] = [await add(FEW), await add(MANY - FEW)];
const target = 1 / LINEAR_TOLERANCE;
report(`With ${FEW}`, [
  { measure: `Start, a task up to ${MANY}`, unit: "ms", ours: many.startMs, peer: few.startMs, target },
  {
    measure: `Reserving a core, for each of ${MANY} sharers`,
    unit: "ms",
    ours: many.reserveMs / MANY,
    peer: few.reserveMs / FEW,
    target,
  },
]);
// The guest ends with this program. Stopping the tasks first would take as long again.
process.exit();
