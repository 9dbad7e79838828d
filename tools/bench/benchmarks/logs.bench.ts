// One task's log throughput across rotations, and how long a quiet task's line takes to be logged meanwhile.
import { createHash, randomBytes } from "node:crypto";
import { appendFileSync, chmodSync, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { cli, sh, tempDir, waitFor } from "@cgwarden/vm/host";
import { type Agent, privateCopy, startAgent } from "../src/agents/agent.ts";
import { BUSYBOX, waitForSummary } from "../src/agents/workload.ts";
import { median, report, timeMs } from "../src/index.ts";

const MIB = 2 ** 20;
const FILE_MIB = 10;
/** Not a divisor of a file's size, so that a lost or repeated stretch changes the hash. */
const block = randomBytes(7 * MIB + 1);
const REPEATS = 150;
const totalBytes = block.length * REPEATS;

const work = tempDir();
chmodSync(work, 0o777);
writeFileSync(`${work}/block`, block);
await sh(`mkfifo -m 666 ${work}/go ${work}/ping`);

/** Starts a task, and returns the path of its standard output's files but for their number. */
async function startLogging(agent: Agent, ID: string, script: string): Promise<string> {
  const task = {
    Name: "t",
    Driver: "raw_exec",
    Config: { command: BUSYBOX, args: ["sh", "-c", script] },
    LogConfig: { MaxFiles: 110, MaxFileSizeMB: FILE_MIB },
  };
  const group = { Name: "g", EphemeralDisk: { SizeMB: 2000 }, Tasks: [task] };
  await agent.call("jobs", "PUT", { Job: { ID, TaskGroups: [group] } });
  await waitForSummary(agent, ID, ({ Running }) => Running === 1);
  const [allocation] = JSON.parse(await agent.call(`job/${ID}/allocations`));
  return `${work}/data/alloc/${allocation.ID}/alloc/logs/t.stdout.`;
}

const sizeOf = (path: string): number => (existsSync(path) ? statSync(path).size : 0);
const flags = ["--no-cgroups", `--data-dir=${work}/data`];
const agent = await startAgent([privateCopy(process.execPath), cli], flags, false);
try {
  const quiet = await startLogging(agent, "quiet", `exec cat <>${work}/ping`);
  const loud = await startLogging(
    agent,
    "loud",
    `read go <${work}/go; cat ${`${work}/block `.repeat(REPEATS)}; exec sleep 9999`,
  );
  const lastIndex = Math.floor(totalBytes / (FILE_MIB * MIB));
  const delays: number[] = [];
  const elapsedMs = await timeMs(async () => {
    writeFileSync(`${work}/go`, "\n");
    const deadline = Date.now() + 120_000;
    while (sizeOf(loud + lastIndex) < totalBytes % (FILE_MIB * MIB) && Date.now() < deadline) {
      appendFileSync(`${work}/ping`, "\n");
      delays.push(await timeMs(() => waitFor(() => sizeOf(`${quiet}0`) > delays.length, { intervalMs: 1 })));
      await sleep(10);
    }
  });

  const [logged, written] = [createHash("sha1"), createHash("sha1")];
  for (let index = 0; index <= lastIndex; index++) logged.update(readFileSync(loud + index));
  for (let index = 0; index < REPEATS; index++) written.update(block);
  if (logged.digest("hex") !== written.digest("hex")) throw new Error("the logs differ from what the task wrote");

  const ours = totalBytes / 1000 / elapsedMs;
  report("Required", [{ measure: "One task's logs", unit: "MB/s", ours, peer: 200, moreIsBetter: true, target: 1 }]);
  console.log(`All ${totalBytes} bytes arrived in order, across ${lastIndex} rotations.`);
  const [typical, worst] = [median(delays), Math.max(...delays)].map((ms) => ms.toFixed(1));
  console.log(`A quiet task's line was logged after ${typical} ms (median), and ${worst} ms at worst.`);
} finally {
  await agent.stop();
}
