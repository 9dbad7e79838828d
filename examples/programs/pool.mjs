// node pool.mjs NAME=COMMAND...   Runs jobs side by side, each under its own limits and all under one budget.
// Without root it asks systemd for a scope. `await using` needs Node 24.
import { openCgroups } from "@cgwarden/cgroups";
import { launch } from "@cgwarden/launcher";
import { systemd } from "@cgwarden/systemd";

const MiB = 2 ** 20;
const backend = process.getuid() === 0 ? undefined : systemd;

await using cgroups = await openCgroups({ parent: "ci.slice", backend });
await using pool = await cgroups.create(`pool-${process.pid}`, {
  cpu: { quota: 2 },
  memory: { maxBytes: 256 * MiB, swapBytes: 0 },
  pids: { max: 512 },
});

async function runJob(argument) {
  const [, name, command] = /^([^=]+)=(.*)$/s.exec(argument);
  // Leaving the block kills whatever the job has left running.
  await using job = await pool.children.create(name, { memory: { maxBytes: 128 * MiB }, pids: { max: 256 } });
  job.on("pidsMax", () => console.error(`${name} has too many processes`));
  const { code } = await (await launch(["sh", "-c", command], { cgroup: job, timeout: 600_000 })).exited;
  if (await job.oomKills()) return `${name}: out of memory`;
  return `${name}: ${code === 0 ? "passed" : "failed"}`;
}

for (const outcome of await Promise.all(process.argv.slice(2).map(runJob))) console.log(outcome);
const { peakBytes, usageBytes } = (await pool.stats()).memory;
console.log(`the pool peaked at ${Math.round((peakBytes ?? usageBytes) / MiB)} MiB of 256`);
