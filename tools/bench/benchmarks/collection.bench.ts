// Whether collection keeps up with a steady stream of short jobs.

import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { cli } from "@cgwarden/vm/host";
import { privateCopy, startAgent } from "../src/agents/agent.ts";
import { jobOf } from "../src/agents/workload.ts";
import { report } from "../src/index.ts";

const SECONDS = 150;
const JOBS_A_SECOND = 50;
/** `gc_max_allocs`, and as many again for those that run or are being removed. */
const FOLDERS = 100;
/** A record stays for a minute, and sweeps come a minute apart. */
const RECORDS = 130 * JOBS_A_SECOND;

const agent = await startAgent([privateCopy(process.execPath), cli], ["--no-cgroups"], false);
try {
  const { DataDir } = JSON.parse(await agent.call("agent/self")).config;
  const startMs = performance.now();
  const sent: Promise<unknown>[] = [];
  let [folders, records] = [0, 0];
  for (let count = 1; count <= SECONDS * JOBS_A_SECOND; count++) {
    await sleep(Math.max(0, startMs + (count * 1000) / JOBS_A_SECOND - performance.now()));
    sent.push(agent.call("jobs", "PUT", { Job: jobOf({ count: 1, script: ":", type: "batch" }) }));
    if (count % JOBS_A_SECOND === 0) folders = Math.max(folders, readdirSync(`${DataDir}/alloc`).length);
    if (count % (15 * JOBS_A_SECOND) === 0) records = Math.max(records, JSON.parse(await agent.call("jobs")).length);
  }
  await Promise.all(sent);
  const during = `at ${JOBS_A_SECOND} jobs a second for ${SECONDS} s`;
  report("The budget", [
    { measure: `Most folders ${during}`, unit: "", ours: folders, peer: FOLDERS, target: 1 },
    { measure: `Most jobs on record ${during}`, unit: "", ours: records, peer: RECORDS, target: 1 },
  ]);
} finally {
  await agent.stop();
}
