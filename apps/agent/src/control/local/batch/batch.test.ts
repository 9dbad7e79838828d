import { acceptJob, parseJob } from "@cgwarden/jobspec";
import { expect, test } from "vitest";
import { harness, ref } from "../test/harness.ts";

const [MINUTE, HOUR] = [60_000, 3_600_000];
const HOURLY = 'periodic {\ncrons = ["@hourly"]\n}';
const ALONE = 'periodic {\ncron = "@hourly"\nprohibit_overlap = true\n}';
const features = { drivers: ["raw_exec"], blocks: ["job.periodic", "job.parameterized"] };

function job(top: string, { id = "web", type = "batch", arg = "1" } = {}) {
  const task = `task "t" {\ndriver = "raw_exec"\nconfig {\ncommand = "${arg}"\n}\nresources { memory = 10 }\n}`;
  return acceptJob(parseJob(`job "${id}" {\ntype = "${type}"\n${top}\ngroup "g" {\n${task}\n}\n}`), { features });
}

/** Starts ten minutes past an hour. */
async function rig(top?: string) {
  const h = await harness();
  await h.clock.advance(HOUR - (h.clock.now() % HOUR) + 10 * MINUTE);
  const hourMs = h.clock.now() - 10 * MINUTE;
  if (top) await h.scheduler.register(job(top));
  const dispatch = (request = {}) =>
    h.scheduler.batch.dispatch(ref(), { payload: Buffer.alloc(0), meta: {}, ...request });
  /** The hour of each launch that the runner was given. */
  const hours = () =>
    [...new Map(h.applied.map(({ ID, JobID }) => [ID, JobID])).values()].map(
      (id) => (Number(id.split("-")[1]) * 1000 - hourMs) / HOUR,
    );
  return Object.assign(h, { dispatch, hours });
}

test("a periodic job places nothing itself, launches on the hour, and launches no more once stopped", async () => {
  const h = await rig(HOURLY);
  expect([h.running(), h.scheduler.state.job(ref())?.Status]).toEqual([[], "running"]);
  await h.clock.advance(2 * HOUR);
  expect(h.hours()).toEqual([1, 2]);
  expect(h.running()[0]?.Job).toMatchObject({ ParentID: "web", Periodic: null, Version: 0 });
  await h.scheduler.deregister(ref());
  await h.clock.advance(2 * HOUR);
  expect([h.hours(), h.running().length, h.errors]).toEqual([[1, 2], 2, []]);
});

test("restarts double no launch, and those that were missed make one", async () => {
  const h = await rig(HOURLY);
  await h.clock.advance(50 * MINUTE);
  await h.restart();
  await h.restart();
  await h.scheduler.close();
  await h.clock.advance(3.5 * HOUR);
  await h.restart();
  await h.restart();
  expect(h.hours()).toEqual([1, 2]);
  await h.clock.advance(HOUR);
  expect(h.hours()).toEqual([1, 2, 5]);
});

test("a launch that cannot be written is made once it can, and an update loses none", async () => {
  const h = await rig(HOURLY);
  h.disk.full = true;
  await h.clock.advance(51 * MINUTE);
  expect(h.hours()).toEqual([]);
  h.disk.full = false;
  await h.scheduler.register(job(HOURLY, { arg: "2" }));
  await h.clock.advance(MINUTE);
  expect(h.hours()).toEqual([1]);
});

test("prohibit_overlap skips a launch while a child runs, but not a forced one", async () => {
  const h = await rig(ALONE);
  await h.clock.advance(2 * HOUR);
  await h.end(h.running());
  await h.clock.advance(HOUR);
  expect(h.hours()).toEqual([1, 3]);
  await Promise.all([h.scheduler.batch.force(ref()), h.scheduler.batch.force(ref())]);
  expect(h.scheduler.state.summary(ref())?.Children).toEqual({ Pending: 0, Running: 3, Dead: 1 });
});

test("a child that ended while the agent was down does not cost the launch that was missed", async () => {
  const h = await rig(ALONE);
  await h.clock.advance(HOUR);
  await h.scheduler.close();
  await h.clock.advance(HOUR);
  await h.restart();
  await h.end(h.running());
  await h.clock.advance(1000);
  expect(h.hours()).toEqual([1, 2]);
});

test("a job that is not enabled is kept, and never launched", async () => {
  const h = await rig('periodic {\ncron = "@hourly"\nenabled = false\n}');
  await h.clock.advance(2 * HOUR);
  await expect(h.scheduler.batch.force(ref())).rejects.toThrow("not enabled");
  expect(h.applied).toEqual([]);
});

test.each([
  ['periodic {\ncron = "0 0 30 2 *"\n}', "never fires"],
  ['periodic {\ncrons = ["@daily", "0 0 1 1 * 1970"]\n}', '"0 0 1 1 * 1970" never fires'],
  ['periodic {\ncron = "@daily"\ntime_zone = "Mars/Base"\n}', '"Mars/Base" is not known'],
  ["", "cannot update periodic job to being non-periodic"],
  [`${HOURLY}\nparameterized {}`, "non-parameterized job to being parameterized"],
])("%j in place of a periodic job is refused, and changes nothing", async (top, reason) => {
  const h = await rig(HOURLY);
  const { writes } = h.disk;
  await expect(h.scheduler.register(job(top))).rejects.toThrow(reason);
  expect(h.disk.writes).toBe(writes);
});

test.each([
  [{ meta: {} }, "did not provide required meta keys: [a]"],
  [{ meta: { a: "", c: "" } }, "unpermitted metadata keys: [c]. The job takes: a, b"],
  [{ meta: { a: "\0" } }, "meta"],
  [{ payload: Buffer.alloc(0) }, "not provided but required"],
  [{ payload: Buffer.alloc(16_385) }, "exceeds maximum size; 16385 > 16384"],
  [{ idPrefix: "a b" }, "no spaces"],
  [{ priority: 101 }, "from 1 to 100"],
])("bad dispatch %# is refused, and changes nothing", async (request, reason) => {
  const h = await rig('parameterized {\npayload = "required"\nmeta_required = ["a"]\nmeta_optional = ["b"]\n}');
  const { writes } = h.disk;
  await expect(h.dispatch({ payload: Buffer.from("x"), meta: { a: "1" }, ...request })).rejects.toThrow(reason);
  expect(h.disk.writes).toBe(writes);
});

test("a token starts one child, in one write or across a restart, until that child is purged", async () => {
  const h = await rig("parameterized {}");
  const once = async () => (await h.dispatch({ idempotencyToken: "t" })).DispatchedJobID;
  const [first, second] = await Promise.all([once(), once()]);
  await h.restart();
  expect([second, await once(), h.running().length]).toEqual([first, first, 1]);
  await h.scheduler.deregister(ref(first), { purge: true });
  expect(await once()).not.toBe(first);
});

test("a dispatch of a periodic job makes a child that launches", async () => {
  const h = await rig(`${HOURLY}\nparameterized {}`);
  await h.clock.advance(HOUR);
  const { DispatchedJobID } = await h.dispatch({ payload: Buffer.from("x") });
  expect(h.running()).toEqual([]);
  await h.clock.advance(HOUR);
  expect(h.running().map(({ Job }) => Job)).toMatchObject([{ ParentID: DispatchedJobID, Payload: "eA==" }]);
});

test("finished children are collected, and stay in the parent's count", async () => {
  const h = await rig("parameterized {}");
  await Promise.all(Array.from({ length: 30 }, () => h.dispatch()));
  await h.end(h.running());
  await h.clock.advance(5 * HOUR);
  expect([h.store.values("jobs").length, h.store.values("versions").length, h.known.size]).toEqual([1, 1, 0]);
  expect(h.scheduler.state.summary(ref())?.Children).toEqual({ Pending: 0, Running: 0, Dead: 30 });
});

test("on a new node a backup brings back history and schedules, and repeats no finished work", async () => {
  const [old, fresh] = [await rig(HOURLY), await rig()];
  for (const arg of ["1", "2", "3"]) await old.scheduler.register(job("", { id: "api", type: "service", arg }));
  await old.scheduler.register(job("", { id: "done" }));
  await old.scheduler.batch.force(ref());
  await old.end(old.running().filter(({ JobID }) => JobID !== "api"));

  await (await fresh.scheduler.batch.prepareRestore(old.scheduler.batch.saveJobs())).restore();
  await fresh.restart();
  const history = (h) =>
    h.scheduler.state.versions(ref("api")).map(({ job }) => [job.Version, job.Stop, job.TaskGroups]);
  expect(history(fresh)).toEqual(history(old));
  expect(fresh.scheduler.state.job(ref("done"))).toMatchObject({ Stop: true });
  await fresh.clock.advance(HOUR);
  expect(fresh.running().map(({ JobID }) => JobID)).toEqual(["api", expect.stringMatching(/^web\/periodic-/)]);
});
