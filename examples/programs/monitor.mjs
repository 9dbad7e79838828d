// node monitor.mjs [CGROUP]   Shows what each cgroup below one uses. It needs no root.
import { setTimeout as sleep } from "node:timers/promises";
import { inspectCgroup } from "@cgwarden/cgroups";

const mib = (bytes) => (typeof bytes === "number" ? `${Math.round(bytes / 2 ** 20)} MiB` : "any");

async function show(cgroup) {
  const [before, startMs] = [await cgroup.stats(), performance.now()];
  await sleep(1000);
  const [now, limits] = [await cgroup.stats(), await cgroup.effectiveLimits()];
  const usedMicros = (now.cpu?.usageMicros ?? 0) - (before.cpu?.usageMicros ?? 0);
  const percent = usedMicros / 10 / (performance.now() - startMs);
  const memory = `${mib(now.memory?.workingSetBytes ?? 0)} of ${mib(limits.memory?.maxBytes)}`;
  console.log(`${cgroup.path.padEnd(48)} ${percent.toFixed(1).padStart(6)}% CPU  ${memory}`);
}

// Cgroups come and go while they are watched.
function unlessGone(error) {
  if (error.code !== "ENOENT") throw error;
}

const top = await inspectCgroup({ path: process.argv[2] ?? "/" });
await Promise.all([top, ...(await top.children())].map((cgroup) => show(cgroup).catch(unlessGone)));
