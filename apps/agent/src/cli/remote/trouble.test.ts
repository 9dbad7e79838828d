import { expect, test } from "vitest";
import { conditionOf } from "./trouble.ts";

const MINUTE = 60e9;
const crash = (minute, verdict = "Restarting") => [
  { Type: "Terminated", Time: minute * MINUTE },
  { Type: verdict, Time: minute * MINUTE, Details: { restart_reason: "Restart within policy" } },
];
const allocation = (CreateIndex, ClientStatus, Events, fields = {}) => ({
  ...{ ID: `${CreateIndex}`, CreateIndex, Name: "j.g[0]", JobType: "batch", JobVersion: 0, DesiredStatus: "run" },
  ...{ ClientStatus, NextAllocation: "", FollowupEvalID: "", ...fields },
  TaskStates: {
    t: {
      State: /failed|complete/.test(ClientStatus) ? "dead" : ClientStatus,
      Failed: ClientStatus === "failed",
      Events,
    },
  },
});
const failed = (index, fields) => allocation(index, "failed", crash(index, "Not Restarting"), fields);
const twice = [...crash(1), ...crash(2)];

test.each([
  ["one crash", [allocation(1, "running", crash(2))], 3, ""],
  ["two crashes", [allocation(1, "running", twice)], 3, "crash loop"],
  ["two crashes far apart", [allocation(1, "pending", [...crash(1), ...crash(90)])], 90, ""],
  ["a task that has recovered", [allocation(1, "running", twice)], 8, ""],
  ["a task that waits out a long delay", [allocation(1, "pending", twice)], 30, "crash loop"],
  ["replacements that fail", [failed(1, { NextAllocation: "2" }), failed(2, { FollowupEvalID: "e" })], 9, "crash loop"],
  [
    "a loop that a new version ended",
    [allocation(1, "failed", twice, { NextAllocation: "2" }), allocation(2, "running", [], { JobVersion: 1 })],
    3,
    "",
  ],
])("%s", (_, allocations, minute, expected) => {
  expect(conditionOf({ Status: "running" }, allocations, minute * MINUTE)).toBe(expected);
});

test.each([
  ["a replacement finished", [failed(1), allocation(2, "complete", [])], {}, "complete"],
  ["one of two failed", [failed(1), allocation(2, "complete", [], { Name: "j.g[1]" })], {}, "failed"],
  ["its allocations are collected", [], { g: { Failed: 1, Complete: 0 } }, "failed"],
  ["it had nothing to run", [], { g: { Failed: 0, Complete: 0 } }, ""],
])("a dead job where %s", (_, allocations, Summary, expected) => {
  expect(conditionOf({ Status: "dead", JobSummary: { Summary } }, allocations, 0)).toBe(expected);
});
