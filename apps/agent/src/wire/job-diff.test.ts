import { completeJob } from "@cgwarden/jobspec";
import { expect, test } from "vitest";
import { diffJobs } from "./job-diff.ts";

const job = (task, Count = 1) =>
  completeJob({ ID: "j", TaskGroups: [{ Name: "g", Count, Tasks: [{ Name: "t", Driver: "raw_exec", ...task }] }] });
const field = (Type, Name, Old, New) => ({ Type, Name, Old, New });

test("the agent's own bookkeeping is no difference", () => {
  expect(diffJobs({ ...job({}), Version: 3, Status: "running", ModifyIndex: 9 }, job({})).Type).toBe("None");
});

test("changes are named as in Nomad's plan, with what they force", () => {
  const before = job({ Env: { A: "1" }, Config: { command: "x", args: ["a"] } });
  const after = job({ Env: { B: "" }, Config: { command: "x", args: ["b"] }, Resources: { MemoryMB: 64 } }, 2);
  const [group] = diffJobs(before, after, { g: { Place: 1, DestructiveUpdate: 1, Canary: 0, Ignore: 0 } }).TaskGroups;
  expect(group.Updates).toEqual({ create: 1, "create/destroy update": 1 });
  expect(group.Fields).toEqual([field("Edited", "Count", "1", "2")]);
  expect(group.Tasks[0]).toMatchObject({
    Annotations: ["forces create/destroy update"],
    Fields: [field("Deleted", "Env[A]", "1", ""), field("Added", "Env[B]", "", "")],
    Objects: [
      { Name: "Config", Fields: [field("Edited", "args[0]", "a", "b")] },
      { Name: "Resources", Fields: [field("Edited", "MemoryMB", "300", "64")] },
    ],
  });
});
