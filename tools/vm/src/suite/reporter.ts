import type { TestEvent } from "node:test/reporters";
import { inspect } from "node:util";
import { encodeEvent } from "../machine/events.ts";

const ownSummary = /^(tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) [\d.]+$/;

/** Long enough for the file's `after` hooks. */
const lingerSeconds = 20;

/**
 * Ends a process that an open handle keeps alive after its tests. Node's --test-force-exit does not wait for the
 * file to finish loading, and so silently drops every test below a top-level await.
 */
function exitWhenIdle(isIdle: () => boolean): void {
  let idleSeconds = 0;
  setInterval(() => {
    idleSeconds = "cgwardenFileLoaded" in globalThis && isIdle() ? idleSeconds + 1 : 0;
    if (idleSeconds < lingerSeconds) return;
    console.log(`Still open ${lingerSeconds} s after the last test: ${process.getActiveResourcesInfo().join(", ")}`);
    process.stdout.write(encodeEvent({ type: "tests-end" }), () => process.exit());
  }, 1000).unref();
}

/** A node:test reporter that turns results into the runner's events. */
export default async function* report(source: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  const parents: string[] = [];
  let unfinished = 0;
  exitWhenIdle(() => unfinished <= 0);
  for await (const { type, data } of source) {
    if (type === "test:enqueue" && data.nesting === 0) unfinished++;
    if (type === "test:start") parents.splice(data.nesting, parents.length, data.name);
    if (type === "test:diagnostic" && !ownSummary.test(data.message)) yield `${data.message}\n`;
    if (type !== "test:pass" && type !== "test:fail") continue;
    if (data.nesting === 0) unfinished--;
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
