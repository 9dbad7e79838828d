import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { serve, storyOf } from "../networks/support.ts";
import { seeded } from "../service/kills.ts";
import { attempt, until } from "./journal.ts";
import { countedJob, DRIVERS, runsOf } from "./ledger.ts";
import { checkedGroup, MAPPED, steadyJob, TEMPLATE } from "./steady.ts";

const HOST = { Mode: "host" };

/** The work that comes and goes. A request is repeated until it is acknowledged, as a careful client would. */
export class Load {
  counts = { batches: 0, dispatches: 0, services: 0, replacements: 0, resizes: 0, values: 0, unknownExits: 0 };
  /** The ledger should hold these, and no others. */
  runs = [];
  #agent;
  #keeperKills;
  #random = seeded(3);
  #shortJobs = 0;

  constructor(agent, keeperKills) {
    this.#agent = agent;
    this.#keeperKills = keeperKills;
  }

  /** What `TEMPLATE` should come to. */
  get text() {
    return `value${this.counts.values} v${this.counts.replacements}`;
  }

  async prepare() {
    await this.#changeValue();
    for (const driver of DRIVERS) {
      const options = { run: "$NOMAD_META_run", network: HOST, group: { Type: "batch" } };
      const job = countedJob(`parent-${driver}`, driver, "exit 7", options);
      await this.#submit({ ...job, ParameterizedJob: { MetaRequired: ["run"] } });
    }
  }

  /** Ends once all that it began has ended. */
  async runFor(ms) {
    const end = performance.now() + ms;
    const repeat = async (pauseMs, step) => {
      do await step().then(() => sleep(this.#random() * pauseMs));
      while (performance.now() < end);
    };
    await Promise.all([
      repeat(1000, () => this.#shortJob()),
      repeat(1000, () => this.#shortJob()),
      repeat(15_000, () => attempt("a replacement", () => this.#replace()).then(() => this.#resize())),
      repeat(10_000, () => attempt("the variable", () => this.#changeValue())),
    ]);
  }

  #submit = (job) => until(`${job.ID} to be accepted`, () => this.#agent.submit(job));

  #changeValue() {
    const Items = { value: `value${++this.counts.values}` };
    return until("its write", () => this.#agent.call("var/nomad/jobs", "PUT", { Items }));
  }

  /** Every 18 cover each kind on each driver, with and without a bridge. */
  #shortJob() {
    const number = this.#shortJobs++;
    const kind = (number + Math.floor(number / 3)) % 3;
    const [name, driver] = [`run${number}`, DRIVERS[number % 3]];
    const network = number % 2 ? HOST : number % 4 ? {} : MAPPED;
    this.runs.push(name);
    return attempt(`${name} on ${driver}`, async () => {
      await [this.#batch, this.#dispatch, this.#service][kind](name, driver, network);
      assert.equal(runsOf(name).length, 1, `it ran ${runsOf(name).length} times`);
    });
  }

  #batch = async (name, driver, network) => {
    const killsBefore = this.#keeperKills();
    const script = `busybox sleep ${Math.floor(this.#random() * 5)}; busybox grep -q value $NOMAD_TASK_DIR/text && exit 7`;
    const task = { Templates: [TEMPLATE] };
    await this.#submit(countedJob(name, driver, script, { network, task, group: { Type: "batch" } }));
    await this.#judgeExit(name, driver, killsBefore);
    this.counts.batches++;
  };

  #dispatch = async (run, driver) => {
    const killsBefore = this.#keeperKills();
    const path = `job/parent-${driver}/dispatch?idempotency_token=${run}`;
    const { DispatchedJobID } = await until("its dispatch", () => this.#agent.call(path, "PUT", { Meta: { run } }));
    await this.#judgeExit(encodeURIComponent(DispatchedJobID), driver, killsBefore);
    this.counts.dispatches++;
  };

  #service = async (name, driver, network) => {
    const group = { Services: [{ Name: "short", Provider: "nomad" }] };
    await this.#submit(countedJob(name, driver, "exec busybox sleep 100000", { network, group }));
    await until("its start", async () => runsOf(name).length > 0 || (await this.#ended(name)));
    await until("its stop", () => this.#agent.stop(name));
    const allocation = await this.#end(name);
    assert.equal(allocation.ClientStatus, "complete", storyOf(allocation));
    this.counts.services++;
  };

  async #ended(job) {
    const all = await this.#agent.call(`job/${job}/allocations`);
    return all.length > 0 && all.every(({ ClientStatus }) => ["complete", "failed"].includes(ClientStatus)) && all;
  }

  async #end(job) {
    const all = await until("its end", () => this.#ended(job)).catch(async (cause) => {
      throw new Error(`it never ended:\n${storyOf((await this.#agent.allocation(job)) ?? {})}`, { cause });
    });
    assert.equal(all.length, 1, all.map(storyOf).join("\n\n"));
    return all[0];
  }

  /** Only a keeper's death may cost an exit code, and containers have no keeper. */
  async #judgeExit(job, driver, killsBefore) {
    const story = storyOf(await this.#end(job));
    const mayBeUnknown = driver !== "docker" && this.#keeperKills() > killsBefore;
    if (mayBeUnknown && /Exit Code: unknown/.test(story)) this.counts.unknownExits++;
    else assert.match(story, /Exit Code: 7/, story);
  }

  async #replace() {
    const version = ++this.counts.replacements;
    const run = `moving${version}`;
    this.runs.push(run);
    const group = checkedGroup("moving", `v${version}`);
    await this.#deploy(countedJob("moving", "exec", serve(80, run), { run, network: MAPPED, group }));
    assert.equal(runsOf(run).length, 1, `${run} ran ${runsOf(run).length} times`);
  }

  #resize() {
    const version = ++this.counts.resizes;
    return attempt(`resize ${version}`, () => this.#deploy(steadyJob(DRIVERS[version % 3], version)));
  }

  async #deploy(job) {
    await this.#submit(job);
    const { Version } = await until(job.ID, () => this.#agent.call(`job/${job.ID}`));
    const { Status, StatusDescription } = await until(`version ${Version} of ${job.ID} to be deployed`, async () => {
      const deployment = await this.#agent.call(`job/${job.ID}/deployment`);
      return deployment.JobVersion === Version && deployment.Status !== "running" && deployment;
    });
    assert.equal(Status, "successful", `version ${Version} of ${job.ID}: ${StatusDescription}`);
  }
}
