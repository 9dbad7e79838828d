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

test("V8 optimises a hot function only once it may", () => {
  const program = `
    import { writeSync } from "node:fs";
    import { deferOptimising, startOptimising } from "${new URL("compilers.ts", import.meta.url)}";
    function hot(n) { return n % 7; }
    const heat = () => { for (let n = 0; n < 5e6; n++) hot(n); };
    deferOptimising(); heat(); writeSync(1, "<turn>"); startOptimising(); heat();`;
  const flags = ["--trace-opt", "--no-concurrent-recompilation", "--no-use-osr", "--input-type=module"];
  const output = execFileSync(process.execPath, [...flags, "-e", program], { encoding: "utf8" });
  expect(output.split("<turn>").map((part) => part.includes("JSFunction hot"))).toEqual([false, true]);
});
