// Prints the outcome just below and just above each limit that the manual states.
import { acceptJob, completeJob, JobError, parseJob } from "../src/index.ts";
import { jobWith } from "./support.ts";

const repeated = (count: number, item: (index: number) => string): string =>
  Array.from({ length: count }, (_, at) => item(at)).join("");
const parse = (expression: string) => parseJob(jobWith({ config: `args = ${expression}` }));
const accept = (parts) => acceptJob(parseJob(jobWith(parts)));
const constraint = (attribute: string, pattern: string): string =>
  `constraint {;attribute = "${attribute}";regexp = "${pattern}";};`;

/** The largest size that passes, the smallest that is tried above it, and what is done with a size. */
const EDGES: Record<string, [number, number, (size: number) => unknown]> = {
  "bytes in a file": [4 * 2 ** 20, 4 * 2 ** 20 + 1, (size) => parseJob(`${jobWith({})}#`.padEnd(size))],
  "items in a file": [499_900, 500_001, (size) => parseJob(jobWith({ config: `args = [${"1,".repeat(size)}]` }))],
  nesting: [90, 101, (size) => parse(`${"[".repeat(size)}${"]".repeat(size)}`)],
  steps: [
    1900,
    2001,
    (size) => parse(`[for text in ["${" ".repeat(2 * size)}"] : [for i in range(1000) : strlen(text)]]`),
  ],
  "dynamic blocks": [
    10_000,
    10_001,
    (size) => parseJob(jobWith({ job: `dynamic "constraint" {;for_each = [${"1,".repeat(size)}];content {};}` })),
  ],
  arguments: [10_000, 10_001, (size) => parse(`[max(${"1,".repeat(size - 1)}1)]`)],
  "fields of JSON": [124_900, 125_000, (size) => completeJob({ Constraints: Array(size).fill({}) })],
  tasks: [10_000, 10_001, (size) => accept({ group: `count = ${size}` })],
  "bytes in a task's name": [200, 201, (size) => accept({ name: "t".repeat(size) })],
  "characters in a pattern": [1024, 1025, (size) => parse(`[regex_replace("a", "${"a".repeat(size)}", "")]`)],
  "items in a pattern": [
    0,
    1,
    (more) => parse(`[regex_replace("a", "${"a{1000}".repeat(20)}${"a".repeat(more)}", "")]`),
  ],
  "items in a job's constraints": [
    100,
    101,
    (size) => accept({ job: repeated(size, (at) => constraint("a", `${at}`)) }),
  ],
  "characters that a constraint matches": [256, 257, (size) => accept({ job: constraint("a".repeat(size), "a") })],
};

for (const [name, [below, above, attempt]] of Object.entries(EDGES)) {
  const outcomes = [below, above].map((size) => {
    try {
      attempt(size);
      return "accepted";
    } catch (error) {
      return error instanceof JobError ? error.diagnostics[0]?.message : `${error}`;
    }
  });
  console.log(JSON.stringify([name, ...outcomes]));
}
