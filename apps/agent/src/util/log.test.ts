import { expect, test } from "vitest";
import { createLog } from "./log.ts";

function capture(settings) {
  const lines = [];
  return { lines, log: createLog({ logLevel: "info", logJson: false, ...settings }, (line) => lines.push(line)) };
}

test.each([
  ["debug", 4],
  ["warn", 2],
  ["off", 0],
])("the level %s lets %i of the four through", (logLevel, count) => {
  const { lines, log } = capture({ logLevel });
  for (const write of Object.values(log)) write("hello");
  expect(lines).toHaveLength(count);
});

test("a user's text cannot forge a line or reach the terminal", () => {
  const { lines, log } = capture({});
  log.warn("task event", { job: "a\n\u001b[2J\u009b", error: new Error("no room"), absent: undefined });
  expect(lines[0].slice(25)).toBe('[WARN]  task event: job="a\\n\\u001b[2J\\u009b" error="no room"\n');
});

test("a JSON line has Nomad's keys", () => {
  const { lines, log } = capture({ logJson: true });
  log.info("ready", { job: "a\u009b" });
  expect(JSON.parse(lines[0])).toEqual({
    "@level": "info",
    "@message": "ready",
    "@timestamp": expect.any(String),
    job: "a\u009b",
  });
});
