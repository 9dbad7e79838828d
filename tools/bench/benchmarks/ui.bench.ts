// The web page: the weight of its first view, its speed on a full node, and what it costs an agent while unopened.
import { launchChromium } from "@cgwarden/ui/chromium";
import { buildLastRelease, cli, tempDir } from "@cgwarden/vm/host";
import { type Agent, privateCopy, startAgent } from "../src/agents/agent.ts";
import { type Cost, costOf } from "../src/agents/cost.ts";
import { BUSYBOX, jobOf, waitForSummary } from "../src/agents/workload.ts";
import { interleave, median, report, timeMs } from "../src/index.ts";

const ALLOCATIONS = Number(process.env.ALLOCATIONS ?? 2000);
const LOG_MB = Number(process.env.LOG_MB ?? 100);
const IDLE_MS = Number(process.env.IDLE_SECONDS ?? 30) * 1000;
const LINE = "GET /orders/12345 200 in 12 ms, for a client that gave no name";
const ROOMY = "client {\ncpu_total_compute = 1000000\nmemory_total_mb = 1000000\ndisk_total_mb = 1000000\n}";

function start(command: string, settings: string): Promise<Agent> {
  const config = tempDir({ "more.hcl": settings });
  return startAgent([privateCopy(process.execPath), command], ["--no-cgroups", `-config=${config}`], false);
}

async function measureUse(agent: Agent): Promise<void> {
  const script = `${BUSYBOX} yes ${LINE} | ${BUSYBOX} head -c ${LOG_MB}000000; echo the needle; exec ${BUSYBOX} sleep 9999`;
  const task = { LogConfig: { MaxFiles: 20, MaxFileSizeMB: 10 } };
  const loud = jobOf({ count: 1, script, task, group: { EphemeralDisk: { SizeMB: 500 } } });
  const many = jobOf({ count: ALLOCATIONS, script: `exec ${BUSYBOX} sleep 9999` });
  for (const Job of [loud, many]) await agent.call("jobs", "PUT", { Job });
  await waitForSummary(agent, many.ID, ({ Running }) => Running === ALLOCATIONS);
  const [{ ID }] = JSON.parse(await agent.call(`job/${loud.ID}/allocations`));
  const { Ports } = JSON.parse(await agent.call("agent/self")).config;

  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ baseURL: `http://127.0.0.1:${Ports.HTTP}` });
    page.setDefaultTimeout(120_000);
    const view = (path: string, text: string | RegExp) => (): Promise<number> =>
      timeMs(() => page.goto(path).then(() => page.getByText(text).first().waitFor()));
    const list = view("/ui/", many.ID);
    await list();
    const sizes = await page.evaluate<number[]>("performance.getEntries().map((entry) => entry.transferSize ?? 0)");
    const log = `/ui/allocations/${ID}?tab=logs`;
    await view(log, "the needle")();
    const job = view(`/ui/jobs/${many.ID}`, "g[0]");
    const took = await interleave(
      {
        list,
        job,
        async filter() {
          await job();
          const last = `g[${ALLOCATIONS - 1}]`;
          return timeMs(() =>
            page
              .getByLabel("Search allocations")
              .fill(last)
              .then(() => page.getByText(last).waitFor()),
          );
        },
        node: view("/ui/node", "NUMA node"),
        tail: view(log, "the needle"),
        search: view(`${log}&q=needle`, /^Searched .*: 1 matching line/),
        jobFloor: () => timeMs(() => agent.download(`job/${many.ID}/allocations`)),
        logFloor: () => timeMs(() => agent.download(`client/fs/logs/${ID}?task=t&type=stdout&plain=true`)),
      },
      { rounds: 3, warmUp: 0 },
    );
    const within = (measure: string, ours: number, peer: number, unit = "ms") => ({
      measure,
      unit,
      ours,
      peer,
      target: 1,
    });
    report("Budget", [
      within("First view, as sent", sizes.reduce((sum, size) => sum + size, 0) / 1000, 100, "kB"),
      within(`Open the jobs, with ${ALLOCATIONS} allocations`, took.list, 2000),
      within("Open the job that has them", took.job, 2000),
      within("Search them", took.filter, 500),
      within("Open the node", took.node, 2000),
      within(`Open a log of ${LOG_MB} MB`, took.tail, 2000),
      within("Search all of it", took.search, 10_000),
    ]);
    report("Only downloading it", [
      { measure: "Open the job", unit: "ms", ours: took.job, peer: took.jobFloor },
      { measure: "Search the log", unit: "ms", ours: took.search, peer: took.logFloor },
    ]);
  } finally {
    await browser.close();
  }
}

async function idleCost(command: string, settings: string): Promise<Cost> {
  const agent = await start(command, settings);
  return costOf(agent, IDLE_MS, IDLE_MS).finally(agent.stop);
}

/** Two starts of one agent differ by a percent or two in memory, and CPU time below two ticks cannot be told apart. */
async function compareIdle(peerName: string, command: string, settings: string): Promise<void> {
  const pairs: Cost[][] = [];
  while (pairs.length < 3) pairs.push(await Promise.all([idleCost(cli, ""), idleCost(command, settings)]));
  const of = (side: number, figure: keyof Cost): number =>
    median(pairs.map((pair) => pair[side]?.[figure] ?? Number.NaN));
  const cpuOf = (side: number): number => Math.max(2000 / IDLE_MS, of(side, "cpuPercent"));
  report(peerName, [
    {
      measure: "Memory, unopened (PSS)",
      unit: "MB",
      ours: of(0, "memoryMB"),
      peer: of(1, "memoryMB"),
      target: 1 / 1.02,
    },
    { measure: "Idle CPU, unopened, at most", unit: "%", ours: cpuOf(0), peer: cpuOf(1), target: 1 },
  ]);
}

const agent = await start(cli, ROOMY);
await measureUse(agent).finally(agent.stop);
await compareIdle("With the page off", cli, "ui { enabled = false }");
await compareIdle("With no page", process.env.EARLIER_CLI ?? buildLastRelease(), "");
