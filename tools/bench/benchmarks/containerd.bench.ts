// guest: v2 v1
// timeout: 600
// The library beside containerd/cgroups. Run containerd/build.sh first.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { type Limits, openCgroups } from "@cgwarden/cgroups";
import { interleave, report, timeMs } from "../src/index.ts";

const LIMITS: Limits = { cpu: { weight: 50, quota: 0.5 }, memory: { maxBytes: 2 ** 26 }, pids: { max: 64 } };
const CYCLES = 150;
const PEER = `${import.meta.dirname}/containerd/peer`;
if (!existsSync(PEER)) throw new Error(`${import.meta.dirname}/containerd/build.sh has not been run`);

const cgroups = await openCgroups({ parent: "bench" });

async function cycle(): Promise<void> {
  for (let index = 0; index < CYCLES; index++) await (await cgroups.create(`cycle-${index}`, LIMITS)).destroy();
}

const { ours, peer } = await interleave(
  { ours: () => timeMs(cycle), peer: () => Number(execFileSync(PEER, [`${CYCLES}`], { encoding: "utf8" })) },
  { rounds: 5, warmUp: 2 },
);
await cgroups.close();
report("containerd/cgroups", [
  { measure: "Create, limit, remove", unit: "ms", ours: ours / CYCLES, peer: peer / CYCLES },
]);
