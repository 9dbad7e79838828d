import { expect, test, vi } from "vitest";
import { countAllocations, Tally } from "../../../model/job-summary.ts";
import { findMismatch } from "../plan/feasibility.ts";
import { planJob } from "../plan/plan-job.ts";
import { Usage } from "../plan/usage.ts";
import { harness, job, ref, testNode } from "./harness.ts";

vi.mock("../plan/plan-job.ts", { spy: true });
vi.mock("../plan/feasibility.ts", { spy: true });

const roomy = () => harness({ node: testNode({ cpuMHz: 1e9, memoryMB: 1e9 }) });

test.each([1000, 4000])("a stream of %i verdicts takes a fixed number of plans, and none is lost", async (count) => {
  const h = await roomy();
  await h.scheduler.register(job({ count }));
  await h.clock.advance(5000);
  expect(h.running()).toHaveLength(count);
  planJob.mockClear();
  const allocations = h.running();
  while (allocations.length > 0) {
    await h.judge(allocations.splice(0, 5));
    await h.clock.advance(1);
  }
  await h.clock.advance(1000);
  expect(planJob.mock.calls.length).toBeLessThan(15);
  expect(h.scheduler.state.deployments(ref())[0].Status).toBe("successful");
});

test("a plan judges the node only for the groups that it places", async () => {
  const h = await roomy();
  const one = job();
  const TaskGroups = Array.from({ length: 50 }, (_, index) => ({ ...one.TaskGroups[0], Name: `g${index}` }));
  await h.scheduler.register({ ...one, TaskGroups });
  findMismatch.mockClear();
  await h.scheduler.stopAllocation(h.running()[0].ID);
  expect(findMismatch).toHaveBeenCalledTimes(1);
});

test("a summary follows each change without counting again, through a purge too", async () => {
  const h = await roomy();
  const { state } = h.scheduler;
  const expectSameAsCounted = () => {
    const counted = countAllocations(state.job(ref()), state.allocations(ref()), { queued: {}, forgotten: [] });
    expect(state.summary(ref()).Summary).toEqual(counted.Summary);
  };
  await h.scheduler.register(job({ count: 100, type: "batch" }));
  expectSameAsCounted();
  const add = vi.spyOn(Tally.prototype, "add");
  await h.end(h.running().slice(0, 1));
  expect([state.summary(ref()).Summary.g.Complete, add.mock.calls.length]).toEqual([1, 2]);
  await h.scheduler.deregister(ref(), { purge: true });
  await h.scheduler.register(job({ count: 3, type: "batch" }));
  await h.end(h.stopping());
  expectSameAsCounted();
  expect(state.summary(ref()).Summary.g).toMatchObject({ Starting: 3, Complete: 0 });
});

test("an ending finds the next job by priority and age, without looking at all that wait", async () => {
  const h = await harness();
  const one = job({ type: "batch", memory: 1000 });
  const register = (ID, Priority = 50) => h.scheduler.register({ ...one, ID, Priority });
  await Promise.all(Array.from({ length: 300 }, (_, index) => register(`j${index}`)));
  await register("urgent", 60);
  const shortage = vi.spyOn(Usage.prototype, "shortage");
  const order = [];
  for (let endings = 0; endings < 3; endings++) {
    await h.end(h.running());
    order.push(...h.running().map(({ JobID }) => JobID));
  }
  expect(order).toEqual(["urgent", "j1", "j2"]);
  expect(shortage.mock.calls.length).toBeLessThan(40);
});

test("a large job is placed in parts, while its evaluation stays open and says at once what will not fit", async () => {
  const h = await harness({ node: testNode({ cpuMHz: 1e9, memoryMB: 70_000 }) });
  const { state } = h.scheduler;
  const { EvalID } = await h.scheduler.register(job({ count: 705, memory: 100 }));
  expect(h.running()).toHaveLength(200);
  expect(state.evaluation(EvalID)).toMatchObject({ Status: "pending", FailedTGAllocs: { g: expect.anything() } });
  await h.clock.advance(100);
  expect(new Set(h.running().map(({ Name }) => Name)).size).toBe(700);
  expect(state.evaluation(EvalID)).toMatchObject({ Status: "complete", QueuedAllocations: { g: 5 } });
});
