import { execFileSync } from "node:child_process";
import { createVirtualClock } from "@cgwarden/fake-fs";
import { expect, test, vi } from "vitest";
import { whenBusy } from "./compilers.ts";

test.each([
  ["hours at 4% of a core", 40, 7200, 0],
  ["one short burst", 900, 1, 0],
  ["a long burst", 900, 4, 1],
  ["a minute at 10% of a core", 100, 60, 1],
])("%s", async (_name, msPerSecond, seconds, calls) => {
  const [clock, onBusy] = [createVirtualClock(), vi.fn()];
  const startMs = clock.now();
  whenBusy(() => Math.min((clock.now() - startMs) / 1000, seconds) * msPerSecond, clock, onBusy);
  await clock.advance((seconds + 10) * 1000);
  expect([onBusy.mock.calls.length, clock.pending]).toEqual([calls, 1 - calls]);
});

function traceOf(steps) {
  const program = `
    import { writeSync } from "node:fs";
    import { deferOptimising, startOptimising } from "${new URL("compilers.ts", import.meta.url)}";
    function hot(n) { return n % 7; }
    const heat = (calls) => { for (let n = 0; n < calls; n++) hot(n); writeSync(1, "<turn>"); };
    deferOptimising(); ${steps}`;
  const flags = ["--trace-opt", "--no-concurrent-recompilation", "--no-use-osr", "--input-type=module"];
  const output = execFileSync(process.execPath, [...flags, "-e", program], { encoding: "utf8" });
  return output.split("<turn>", 2).map((part) => part.includes("JSFunction hot"));
}

test("V8 optimises a hot function only once it may", () => {
  expect(traceOf("heat(5e6); startOptimising(); heat(5e6);")).toEqual([false, true]);
});

test.runIf(Number.parseInt(process.versions.node, 10) >= 24)("and leaves one that is merely used often", () => {
  expect(traceOf("startOptimising(); heat(10_000); heat(5e6);")).toEqual([false, true]);
});
