// pnpm simulate [--histories N] [--first SEED]   plays many histories and lists those that fail
// pnpm simulate --seed SEED [--writes]           prints one history
import { parseArgs } from "node:util";
import { describeFailure, playHistory } from "./history.ts";

const { values } = parseArgs({
  options: {
    histories: { type: "string", default: "10000" },
    first: { type: "string", default: "1" },
    seed: { type: "string" },
    writes: { type: "boolean", default: false },
  },
});
const first = Number(values.seed ?? values.first);
const histories = values.seed ? 1 : Number(values.histories);
if (!Number.isSafeInteger(first) || !Number.isSafeInteger(histories) || histories < 1) {
  console.error("Seeds are whole numbers, and --histories is at least 1.");
  process.exit(2);
}

// Most errors are refusals that the code expects, and their stacks would take a tenth of the time.
if (!values.seed) Error.stackTraceLimit = 0;

let failures = 0;
let launches = 0;
const tally: Record<string, number> = {};
for (let seed = first; seed < first + histories; seed++) {
  const outcome = await playHistory(seed, values.writes);
  launches += outcome.launches;
  for (const [name, count] of Object.entries(outcome.tally)) tally[name] = (tally[name] ?? 0) + count;
  if (values.seed) console.log(outcome.journal.join("\n"));
  if ((seed - first) % 250 === 249) console.error(`... ${seed - first + 1} played`);
  if (outcome.violation === undefined) continue;
  failures++;
  console.log(describeFailure(seed, outcome));
}
console.log(
  `${tally.gated} versions with canaries, ${tally.promoted} promoted, ${tally.drained} drains, ${tally.launched} periodic launches`,
);
console.log(`${histories} histories, ${launches} task launches, ${failures} failed`);
process.exitCode = failures > 0 ? 1 : 0;
