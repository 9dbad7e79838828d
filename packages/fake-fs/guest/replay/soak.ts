// Runs on the host, where the fake is ten times as fast, and leaves only the real kernel's side to a guest.
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { parseArgs } from "node:util";
import { command, parseTarget, runGuest, scratchFolder, shellQuote, UsageError } from "@cgwarden/vm";
import { randomEpisodes } from "./episode.ts";

const MOST_MS = 4 * 3_600_000;

await command(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { operations: { type: "string", default: "500000" }, seed: { type: "string", default: "100" } },
  });
  if (positionals.length === 0) throw new UsageError("Usage: pnpm soak [--operations N] [--seed N] v2@5.10 v1@6.1 ...");
  Error.stackTraceLimit = 0;
  let failed = false;
  for (const name of positionals) {
    const target = parseTarget(name);
    const { layout, kernel: version } = target;
    if (layout !== "v1" && layout !== "v2") throw new UsageError(`${name}: the layout must be v1 or v2`);
    using scratch = scratchFolder();
    const file = `${scratch.path}/operations`;
    const episodes = randomEpisodes({ layout, version }, Number(values.seed), Number(values.operations));
    await pipeline(episodes, createWriteStream(file));
    const { status } = await runGuest({
      target,
      script: `perl ${shellQuote(`${import.meta.dirname}/player.pl`)} ${shellQuote(file)}`,
      shares: [{ folder: scratch.path, access: "ro" }],
      // Otherwise each move of a process waits for a grace period.
      kernelArgs: "rcupdate.rcu_expedited=1",
      signal: AbortSignal.timeout(MOST_MS),
      onEvent: (event) => event.type === "output" && console.log(`[${name}] ${event.line}`),
    });
    failed ||= status !== 0;
  }
  return failed ? 1 : 0;
});
