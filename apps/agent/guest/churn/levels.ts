import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { cgroupRoot, sh } from "@cgwarden/vm/guest";
import { networkRemains } from "../networks/support.ts";
import { keeperPids } from "../service/agent-support.ts";
import { say, until, violate } from "./journal.ts";

/** A heap's size wanders. All else is counted, and may not rise at all. */
const MEMORY_ALLOWANCE = 1.1;
/** Agent and keeper give memory back after 10 quiet seconds. */
const REST_MS = 40_000;
const SAMPLES = 5;

const linesOf = async (script) => (await sh(script)).split("\n").filter(Boolean);

const rowsOf = (table) =>
  readFileSync(`/proc/net/${table}`, "utf8")
    .split("\n")
    .map((line) => line.trim().split(/\s+/));

/** With no inode or id, so that two processes can be compared. */
function kindOf(target) {
  const inode = /^socket:\[(\d+)\]/.exec(target)?.[1];
  if (!inode) return target.replace(/\[\d+\]|[0-9a-f-]{36}/g, "*");
  const [, local, , state] = rowsOf("tcp").find((row) => row[9] === inode) ?? [];
  if (local) return `tcp ${local} in state ${state}`;
  return `socket ${kindOf(rowsOf("unix").find((row) => row[6] === inode)?.[7] ?? "with no name")}`;
}

/** Established, on port 4646: the test's own connections, which `fetch` keeps open. */
const OURS = "tcp 0100007F:1226 in state 01";

function descriptorsOf(pid) {
  const targets = readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
    try {
      return [readlinkSync(`/proc/${pid}/fd/${fd}`)];
    } catch {
      return [];
    }
  });
  return targets.map(kindOf).filter((kind) => kind !== OURS);
}

const anonymousKb = (pid) => Number(/^RssAnon:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);

/** Each measure is a list of things, or a number of kB. */
async function sample({ process: { pid }, dataDir, engine }) {
  const keepers = keeperPids();
  return {
    "agent kB": anonymousKb(pid),
    "keeper kB": anonymousKb(keepers[0]),
    "agent descriptors": descriptorsOf(pid),
    "keeper descriptors": descriptorsOf(keepers[0]),
    keepers,
    cgroups: await linesOf(`find ${cgroupRoot}/ -type d`),
    mounts: await linesOf("cut -d' ' -f5 /proc/self/mountinfo"),
    "network parts": await networkRemains(dataDir),
    containers: (await engine.call("GET", "/containers/json?all=1")).map(({ Names }) => Names[0]),
    "allocation folders": readdirSync(`${dataDir}/alloc`),
    "state files": await linesOf(`find ${dataDir}/client /dev/shm`),
  };
}

const sizeOf = (measure) => measure.length ?? measure;

const count = (list, item) => list.filter((other) => other === item).length;

/** The least of several samples, as a check may be under way in any one. */
export async function levelsAtRest(agent, when) {
  await until("a collection", () => agent.call("system/gc", "PUT").then(() => true));
  await sleep(REST_MS);
  const levels = {};
  for (let taken = 0; taken < SAMPLES; taken++) {
    for (const [name, measure] of Object.entries(await sample(agent)))
      if (!levels[name] || sizeOf(measure) < sizeOf(levels[name])) levels[name] = measure;
    await sleep(1300);
  }
  const sizes = Object.entries(levels).map(([name, measure]) => `${name} ${sizeOf(measure)}`);
  say(`at rest ${when}: ${sizes.join(", ")}`);
  return levels;
}

export function judgeLevels(over, before, after) {
  for (const [name, now] of Object.entries(after)) {
    const then = before[name];
    if (sizeOf(now) <= (Array.isArray(now) ? then.length : then * MEMORY_ALLOWANCE)) continue;
    const added = Array.isArray(now) ? [...new Set(now)].filter((item) => count(now, item) > count(then, item)) : [];
    violate([`${name} rose from ${sizeOf(then)} to ${sizeOf(now)} over ${over}`, ...added].join("\n  "));
  }
}
