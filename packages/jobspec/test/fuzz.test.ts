import fc from "fast-check";
import { expect, test } from "vitest";
import { acceptJob, formatJob, JobError, loadJob, parseJob } from "../src/index.ts";
import { JOB_FILES, sample } from "./support.ts";

const runs = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 500) };
const hclTexts = JOB_FILES.filter((name) => !name.startsWith("files")).map(sample);
const jsonTexts = hclTexts.map((text) => formatJob(parseJob(text)));
const PIECES = [
  ...'{}[]()"=,.:?*-!\\\n\t#0é\0',
  "${",
  "%{",
  "~}",
  "<<EOT\n",
  "\nEOT\n",
  "/*",
  "...",
  "=>",
  "null",
  "true",
];
PIECES.push("for x in ", "%{endif}", "[*]", "1e400", "-1", "var.", "local", "__proto__", 'dynamic "x" {\n', "\ud800");

function givesResultOrPositionedErrors(content: string | Uint8Array): void {
  try {
    expect(loadJob(content).TaskGroups.length).toBeGreaterThan(0);
  } catch (error) {
    if (!(error instanceof JobError)) throw error;
    const unplaced = error.diagnostics.filter(
      ({ position, message }) => !position && !message.startsWith("Only the first"),
    );
    expect(unplaced).toEqual([]);
  }
}

const edit = fc.tuple(fc.nat(), fc.nat(12), fc.constantFrom("", ...PIECES));

test("a damaged job gives a result or positioned errors", () => {
  const property = fc.property(
    fc.constantFrom(...hclTexts, ...jsonTexts),
    fc.array(fc.noBias(edit), { minLength: 1, maxLength: 3 }),
    (text, edits) => {
      givesResultOrPositionedErrors(
        edits.reduce(
          (it, [at, cut, piece]) => it.slice(0, at % it.length) + piece + it.slice((at % it.length) + cut),
          text,
        ),
      );
    },
  );
  fc.assert(property, runs);
});

const ODD_VALUES = [
  "null",
  "true",
  "-1",
  "0",
  "1.5",
  "1e30",
  '""',
  '"x"',
  "[]",
  "[null]",
  "[[1]]",
  "[{}]",
  "{}",
  '{"a": null}',
];

test("a job with odd values gives a result or positioned errors", () => {
  const property = fc.property(
    fc.constantFrom(...hclTexts, ...jsonTexts),
    fc.noBias(fc.nat()),
    fc.constantFrom(...ODD_VALUES),
    (text, choice, value) => {
      const found = [...text.matchAll(/(?<= = |": )(?:"[^"\n]*"|\w+|\[.*\])(?=,?$)/gm)];
      const { index, 0: old } = found[choice % found.length] ?? { index: 0, 0: "" };
      givesResultOrPositionedErrors(text.slice(0, index) + value + text.slice(index + old.length));
    },
  );
  fc.assert(property, runs);
});

test("random bytes and random tokens give a result or positioned errors", () => {
  const soup = fc
    .array(fc.constantFrom(...PIECES, "a", " "), { maxLength: 12 })
    .map((pieces) => `job "j" {\nname = ${pieces.join("")}\n}`);
  fc.assert(fc.property(fc.oneof(fc.uint8Array(), soup), givesResultOrPositionedErrors), runs);
});

test("any JSON is accepted or refused with a JobError", () => {
  const property = fc.property(fc.jsonValue(), (value) => {
    for (const input of [
      value,
      { Job: value },
      { job: value },
      { TaskGroups: [{ Tasks: [{ Driver: "exec", Config: value }] }] },
    ]) {
      expect(() => acceptJob(input)).toThrow(JobError);
    }
  });
  fc.assert(property, { ...runs, numRuns: runs.numRuns / 5 });
});
