import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { defaultAgentConfig } from "../../src/config/agent-config.ts";
import { eventually, shellJob, startTestAgent } from "./harness.ts";

function jobOf(word, EphemeralDisk, { end = "exec sleep 60", ...group } = {}) {
  const script = `echo ${word} | tee -a local/db >>../alloc/data/db; cat local/db ../alloc/data/db >seen; ${end}`;
  const job = shellJob("j", script);
  Object.assign(job.TaskGroups[0], { EphemeralDisk, Update: { MaxParallel: 0 }, ...group });
  return { Job: job };
}

async function start(client = {}) {
  const config = { client: { ...defaultAgentConfig.client, cpuTotalComputeMHz: 4000, ...client } };
  const agent = await startTestAgent({ config });
  const latest = async () => (await agent.json("GET job/j/allocations"))[0];
  const sees = (words) =>
    eventually(async () => {
      const path = join(agent.context.dataDir, "alloc", (await latest()).ID, "main/seen");
      expect(readFileSync(path, "utf8").replaceAll("\n", " ")).toBe(`${words} ${words} `);
    });
  return { ...agent, latest, sees };
}

test.each([
  [{ Sticky: true }, "one two"],
  [{ Migrate: true }, "one two"],
  [{}, "two"],
])("with %j an update leaves %j in local and alloc/data", async (disk, words) => {
  const { json, sees } = await start({ gcMaxAllocs: 0 });
  await json("PUT jobs", jobOf("one", disk));
  await sees("one");
  await json("PUT jobs", jobOf("two", disk));
  await sees(words);
});

test("the data passes an update that is replaced before it starts, and a stop of the job", async () => {
  const { json, sees } = await start();
  const disk = { Sticky: true };
  await json("PUT jobs", jobOf("one", disk, { ShutdownDelay: 5e8 }));
  await sees("one");
  for (const word of ["never", "two"]) await json("PUT jobs", jobOf(word, disk));
  await sees("one two");
  await json("DELETE job/j");
  await eventually(async () => expect((await json("GET job/j/summary")).Summary.g.Running).toBe(0));
  await json("PUT jobs", jobOf("three", disk));
  await sees("one two three");
});

test("a failed allocation keeps its data through a collection while it waits to be replaced", async () => {
  const { json, call, sees, latest } = await start();
  await json("PUT jobs", jobOf("one", { Sticky: true }, { end: "exit 1" }));
  await eventually(async () => expect((await latest()).ClientStatus).toBe("failed"));
  await call("PUT system/gc");
  await json("PUT jobs", jobOf("two", { Sticky: true }));
  await sees("one two");
});

test("data that was collected is missed in an event", async () => {
  const { json, call, sees, latest } = await start({ gcMaxAllocs: 0 });
  await json("PUT jobs", jobOf("one", { Sticky: true }));
  await sees("one");
  await json("DELETE job/j");
  await eventually(async () => expect((await call(`GET client/fs/ls/${(await latest()).ID}`)).status).toBe(404));
  await json("PUT jobs", jobOf("two", { Sticky: true }));
  await sees("two");
  await eventually(async () => expect(JSON.stringify(await latest())).toMatch(/Data Not Kept.*has been collected/));
});
