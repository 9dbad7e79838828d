// nomad: 1.11.3
import assert from "node:assert/strict";
import { test } from "node:test";
import { type Finished, nomadPath, run } from "@cgwarden/vm/host";
import { asJson, CASES } from "./expression-cases.ts";

function parseWithNomad(expressions: readonly string[]): Promise<Finished> {
  const lines = expressions.map((expression, index) => `case${index} = ${asJson(expression)}\n`);
  const input = `job "cases" {\nmeta {\n${lines.join("")}}\n}\n`;
  return run([nomadPath("1.11.3"), "job", "run", "-output", "-"], { input });
}

test("the recorded values are Nomad's", async (context) => {
  const cases = CASES.filter(({ expected }) => expected !== "error");
  const { code, stdout, stderr } = await parseWithNomad(cases.map(({ expression }) => expression));
  assert.equal(code, 0, stderr);
  const { Meta } = JSON.parse(stdout).Job;
  for (const [index, { expression, expected }] of cases.entries())
    assert.equal(Meta[`case${index}`], expected, expression);
  context.diagnostic(`${cases.length} values`);
});

test("the recorded errors are Nomad's", async (context) => {
  const cases = CASES.filter(({ expected }) => expected === "error");
  for (const { expression } of cases)
    assert.match((await parseWithNomad([expression])).stderr, /Error parsing job/, expression);
  context.diagnostic(`${cases.length} errors`);
});
