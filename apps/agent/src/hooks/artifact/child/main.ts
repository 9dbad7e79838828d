// Fetches and unpacks one artifact in its working folder, for the agent. All its code loads before it drops root.
import { once } from "node:events";
import { writeSync } from "node:fs";
import { createInterface } from "node:readline";
import { messageOf } from "../../../model/errors.ts";
import type { Order, Outcome } from "../order.ts";
import { readKnownHosts } from "./git.ts";
import { obtain } from "./obtain.ts";

const LONGEST_PROBLEM = 600;

/** It leads a process group, which has whatever git started. */
function endAll(): void {
  process.kill(-process.pid, "SIGKILL");
}

function finish(outcome: Outcome): void {
  try {
    writeSync(1, JSON.stringify(outcome));
  } finally {
    endAll();
  }
}

function fail(error: unknown): void {
  finish({
    problem: messageOf(error)
      .replace(/\s*\p{Cc}+/gu, " ")
      .trim()
      .slice(0, LONGEST_PROBLEM),
  });
}

process.on("SIGUSR1", () => {}).on("uncaughtException", fail);
const [line] = await once(createInterface({ input: process.stdin }).on("close", endAll), "line");
const order: Order = JSON.parse(line);
const knownHosts = readKnownHosts();
process.umask(0o022);
if (order.user) {
  process.setgroups?.([]);
  process.setgid?.(order.user.gid);
  process.setuid?.(order.user.uid);
  process.env.HOME = process.cwd();
}
await obtain(order, knownHosts).then(() => finish({}), fail);
