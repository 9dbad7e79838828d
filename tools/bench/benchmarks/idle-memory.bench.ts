// guest: v2 v1
// cpus: 2
// nomad: 1.11.3
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { report } from "@cgwarden/bench";
import { cli, nomadOfflineConfig, nomadPath, start } from "@cgwarden/vm/guest";

const SETTLE_MS = 20_000;

function pssMiB(pid: number): number {
  const own = Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1]) / 1024;
  const children = readdirSync(`/proc/${pid}/task`).flatMap((thread) =>
    readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").split(" ").filter(Boolean),
  );
  return children.reduce((sum, child) => sum + pssMiB(Number(child)), own);
}

/** Of an agent with no tasks, and all its children. */
async function idlePss(argv: string[], ready: RegExp): Promise<number> {
  const agent = start(argv);
  try {
    await agent.waitForOutput(ready, 120_000);
    await sleep(SETTLE_MS);
    return pssMiB(agent.pid);
  } finally {
    await agent.stop("SIGINT");
  }
}

// From a copy of Node, or this program would carry a third of its pages.
const node = "/tmp/node";
copyFileSync(process.execPath, node);
const ours = await idlePss([node, cli, "agent", "--dev"], /agent ready/);
const peer = await idlePss(
  [nomadPath("1.11.3"), "agent", "-dev", "-config", nomadOfflineConfig],
  /node registration complete/,
);
report("Nomad 1.11.3", [{ measure: "Memory with no tasks (PSS)", unit: "MiB", ours, peer, target: 1 }]);
