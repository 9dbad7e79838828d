import { expect, onTestFinished, test, vi } from "vitest";
import { taskFolder } from "../../../test/support/task-launches.ts";
import { LocalHost } from "./local-host.ts";
import { allPids } from "./processes.ts";

vi.mock("./processes.ts", { spy: true });

/** Ends twenty runs of `script`, and counts the listings of all processes that clearing up after them takes. */
async function listingsAfter(script) {
  const [host, { task }] = [new LocalHost(), taskFolder()];
  onTestFinished(() => host.close());
  const runs = await Promise.all(Array.from({ length: 20 }, (_, index) => host.start(task(`t${index}`, script))));
  await Promise.all(runs.map((run) => run.exited));
  allPids.mockClear();
  await Promise.all(runs.map((run) => run.killTree()));
  return allPids.mock.calls.length;
}

test("an exit that leaves nothing behind reads no other process", async () => {
  expect(await listingsAfter("exit 0")).toBe(0);
});

test("exits that leave processes behind share a listing", async () => {
  const listings = await listingsAfter("sleep 60 &");
  expect(listings).toBeGreaterThan(0);
  expect(listings).toBeLessThan(20);
});
