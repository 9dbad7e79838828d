import type { TestEvent } from "node:test/reporters";
import { inspect } from "node:util";
import { encodeEvent } from "../machine/events.ts";

const ownSummary = /^(tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) [\d.]+$/;

/** A node:test reporter that turns results into the runner's events. */
export default async function* report(source: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  const parents: string[] = [];
  for await (const { type, data } of source) {
    if (type === "test:start") parents.splice(data.nesting, parents.length, data.name);
    if (type === "test:diagnostic" && !ownSummary.test(data.message)) yield `${data.message}\n`;
    if (type !== "test:pass" && type !== "test:fail") continue;
    const test = {
      type: "test",
      name: [...parents.slice(0, data.nesting), data.name].join(" > "),
      ms: Math.round(data.details.duration_ms),
    } as const;
    if (type === "test:fail") {
      const error: Error & { failureType?: string } = data.details.error;
      // A parent that fails only through its children would count the same fault twice.
      if (error.failureType === "subtestsFailed") continue;
      yield encodeEvent({ ...test, outcome: "failed", detail: inspect(error.cause ?? error, { depth: 4 }) });
    } else if (data.skip || data.todo) {
      yield encodeEvent({ ...test, outcome: "skipped", detail: `${data.skip || data.todo}` });
    } else if (data.details.type !== "suite") {
      yield encodeEvent({ ...test, outcome: "passed" });
    }
  }
  yield encodeEvent({ type: "tests-end" });
}
