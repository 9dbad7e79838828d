// How long a health request waits while the agent serves each of the worst inputs that we know, within its limits or not.
import { setTimeout as sleep } from "node:timers/promises";
import { cli } from "@cgwarden/vm/host";
import { privateCopy, startAgent } from "../src/agents/agent.ts";
import { jobOf } from "../src/agents/workload.ts";
import { type Row, report, timeMs } from "../src/index.ts";

const BUDGET_MS = 100;

const agent = await startAgent([privateCopy(process.execPath), cli], ["--no-cgroups"], false);

function register(fields: object, count = 0): Promise<unknown> {
  return agent.call("jobs", "PUT", { Job: { ...jobOf({ count, script: ":", type: "batch" }), ...fields } });
}
const withPatterns =
  (patterns: readonly string[], count = 1) =>
  () =>
    register(
      { Constraints: patterns.map((RTarget) => ({ LTarget: "a".repeat(256), Operand: "regexp", RTarget })) },
      count,
    );
const parse = (expression: string) => () =>
  agent.call("jobs/parse", "PUT", { JobHCL: `job "j" {\nmeta {\na = ${expression}\n}\n}` });
const refused = (send: () => Promise<unknown>) => () =>
  send().then(
    () => Promise.reject(new Error("it was accepted")),
    (error: Error) => /limit of/.test(error.message) || Promise.reject(error),
  );

const MARKS = "\u0301\u0316".repeat(400_000);

async function listLargeAllocations(): Promise<() => Promise<unknown>> {
  const ID = "large";
  await register({ ID, UI: { Description: "x".repeat(3e6) } }, 200);
  while ((await agent.call(`job/${ID}/summary`)).includes('"Complete":200') === false) await sleep(200);
  const [node] = JSON.parse(await agent.call("nodes"));
  return () => agent.download(`node/${node.ID}/allocations`);
}

async function worstWait(measure: string, send: () => Promise<unknown>): Promise<Row> {
  let [isOver, ours] = [false, 0];
  const serving = send().finally(() => {
    isOver = true;
  });
  while (!isOver) {
    ours = Math.max(ours, await timeMs(() => agent.call("agent/health")));
    await sleep(2);
  }
  await serving;
  return { measure, unit: "ms", ours, peer: BUDGET_MS, target: 1 };
}

try {
  await register({});
  const rows = [
    await worstWait("A constraint of a{1000}, 140 times (refused)", refused(withPatterns(["a{1000}".repeat(140)]))),
    await worstWait("The costliest constraint that is allowed", withPatterns(["(a?){490}b"])),
    await worstWait(
      "As many constraints as are allowed",
      withPatterns(Array.from({ length: 100 }, (_, at) => `(a|${at})*$`)),
    ),
    await worstWait("regex_replace over 1 MB", parse(`regex_replace("${"ab".repeat(500_000)}", "a", "")`)),
    await worstWait(
      "A quadratic regex_replace (refused)",
      refused(parse(`regex_replace("${"a".repeat(1e5)}", "a*b|a", "")`)),
    ),
    await worstWait("800,000 combining marks in HCL", parse(`strlen("${MARKS}")`)),
    await worstWait("The same in a job's JSON", () => register({ Meta: { text: MARKS } })),
    await worstWait("Listing 200 allocations of a 3 MB job", await listLargeAllocations()),
  ];
  report("The budget", rows);
} finally {
  await agent.stop();
}
