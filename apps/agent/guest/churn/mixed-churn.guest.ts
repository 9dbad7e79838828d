// full: v2
// engines
// cpus: 2
// kernel-args: apparmor=0 norandmaps
// timeout: 7200
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startDocker, useCniPlugins } from "@cgwarden/vm/guest";
import { ContainerAgent, IMAGE } from "../containers/support.ts";
import { assertNoNetworkLeft, stopAll } from "../networks/support.ts";
import { killKeeper } from "../service/agent-support.ts";
import { killOne, seeded } from "../service/kills.ts";
import { attempt, say, until, violate, violations } from "./journal.ts";
import { judgeDoubles, LEDGER, runNames } from "./ledger.ts";
import { judgeLevels, levelsAtRest } from "./levels.ts";
import { Load } from "./load.ts";
import { judgePids, judgeSteady, startSteady } from "./steady.ts";

const MINUTES = Number(process.env.CGWARDEN_CHURN_MINUTES || 60);
/** Shares of that time. The two warm-ups are alike, so that processes of one age are compared. */
const [WARM_UP, KILLS, LAST_STRETCH] = [0.125, 0.5, 0.25].map((share) => share * MINUTES * 60_000);
const SETTINGS = {
  client: `network_interface = "lo"\ncni_timeout = "5m"\nhost_volume "ledger" {\npath = "${LEDGER}"\n}`,
};

const EXPECTED = /Policy allows no restarts|the keeper has died/;

/** Tells of an agent's complaints, and replaces one that ends by itself. */
class WatchedAgent extends ContainerAgent {
  launch(settings) {
    const running = super.launch(settings);
    running.child.stdout.on("data", (text) => {
      for (const line of text.match(/\[(WARN|ERROR)\].*/g) ?? []) if (!EXPECTED.test(line)) say(line);
    });
    running.exited.then(({ output }) => {
      if (running.child.killed) return;
      violate(`the agent ended by itself:\n${output.slice(-2000)}`);
      if (this.process === running) this.launch(settings);
    });
    return running;
  }

  ready() {
    return until("the agent to be ready", () => this.process.output().includes("agent ready"));
  }
}

test(`${MINUTES} minutes of mixed churn lose and double nothing, and end level`, async (t) => {
  assert.ok(MINUTES > 0, "CGWARDEN_CHURN_MINUTES must be a number above 0");
  await useCniPlugins();
  const engine = await startDocker();
  await engine.makeImage(IMAGE);
  const agent = new WatchedAgent(engine);
  t.after(() => agent.kill("SIGTERM"));
  await agent.start(SETTINGS);

  const kills = { agent: 0, keeper: 0, both: 0 };
  const load = new Load(agent, () => kills.keeper + kills.both);
  await load.prepare();
  const steady = await startSteady(agent);
  const tell = () => say(JSON.stringify({ ...load.counts, kills, violations: violations.size }));
  const judgeRuns = () => {
    judgePids(steady);
    judgeDoubles();
  };
  const timers = [setInterval(tell, 120_000), setInterval(judgeRuns, 30_000)];
  t.after(() => timers.forEach(clearInterval));

  async function calmStretch(ms, when) {
    await load.runFor(ms);
    tell();
    await judgeSteady(agent, steady, load.text);
    return (await attempt(`the levels ${when}`, () => levelsAtRest(agent, when))) ?? {};
  }

  async function warmUpAfresh(when) {
    await agent.kill().then(killKeeper);
    agent.launch(SETTINGS);
    await agent.ready();
    return calmStretch(WARM_UP, when);
  }

  async function killAtRandom(ms) {
    const [random, end] = [seeded(4), performance.now() + ms];
    while (performance.now() < end) {
      await attempt("a kill", async () => {
        // One kill in four may hit the recovery from the last.
        if (random() < 0.75) await agent.ready().then(() => sleep(random() * 30_000));
        await sleep(random() * 8000);
        const hit = await killOne(agent, random, SETTINGS);
        if (hit) kills[hit]++;
      });
    }
  }

  const first = await warmUpAfresh("before the kills");
  say("the kills begin");
  await Promise.all([load.runFor(KILLS), killAtRandom(KILLS)]);
  say("the kills are over");
  await agent.ready();
  await judgeSteady(agent, steady, load.text);
  const second = await warmUpAfresh("after the kills");
  await attempt("the levels", () => judgeLevels("the kills", first, second));
  const third = await calmStretch(LAST_STRETCH, "at the end");
  await attempt("the levels", () => judgeLevels("the last stretch", second, third));

  timers.forEach(clearInterval);
  judgeRuns();
  const expected = [...load.runs, ...steady.map(({ job }) => job)];
  await attempt("the ledger", () => assert.deepEqual(runNames().sort(), expected.sort()));
  await attempt("the last stop", async () => {
    await stopAll(agent);
    await agent.assertNothingLeft();
    await assertNoNetworkLeft(agent.dataDir);
    assert.deepEqual(await agent.call("services"), []);
  });
  tell();
  assert.equal(violations.size, 0, [...violations].join("\n"));
  assert.ok(kills.agent + kills.keeper + kills.both >= MINUTES / 2, "too few kills");
});
