import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, truncateSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compareStamps, secondsOf, terminalEntries } from "./entries.ts";
import { LogCopy } from "./log-copy.ts";

const STREAMS = ["stdout", "stderr"];
const START_MS = Date.parse("2026-01-01T00:00:00Z");

/** A line's stream, and the time since the one before: often none, and sometimes more than a replay goes back. */
const line = fc.record({ stream: fc.constantFrom(...STREAMS), gapMs: fc.constantFrom(0, 0, 0, 1, 900, 40_000) });
/** An agent gets so many entries in batches of a size, and dies with so many bytes of its last batch unwritten. */
const life = fc.record({
  entries: fc.nat(40),
  batch: fc.integer({ min: 1, max: 9 }),
  unwritten: fc.option(fc.nat(20)),
});

test("however agents die, each stream arrives whole and once, over rotated files", () => {
  const property = fc.property(
    fc.array(line, { maxLength: 60, size: "max" }),
    fc.array(life, { maxLength: 6 }),
    (lines, lives) => {
      const directory = mkdtempSync(join(tmpdir(), "copy-"));
      const files = { directory, name: "t", maxFiles: 1000, maxFileBytes: 50 };
      const pathsOf = (stream) =>
        readdirSync(directory)
          .filter((name) => name.includes(stream))
          .sort((a, b) => a.localeCompare(b, "en", { numeric: true }))
          .map((name) => join(directory, name));
      const written = (stream) =>
        pathsOf(stream)
          .map((path) => readFileSync(path, "utf8"))
          .join("");
      let atMs = START_MS;
      const log = lines.map(({ stream, gapMs }, index) => {
        atMs += gapMs;
        return { stream, stamp: new Date(atMs).toISOString(), bytes: Buffer.from(`${index}\n`) };
      });
      let saved: unknown;
      for (const { entries, batch, unwritten } of [...lives, { entries: log.length, batch: 7, unwritten: null }]) {
        const saves = [];
        const copy = new LogCopy(files, { saved, save: (cursor) => saves.push(cursor), notify: expect.unreachable });
        const since = copy.rewind();
        const sent = log.filter(({ stamp }) => secondsOf(stamp) >= since).slice(0, entries);
        let lengthBefore = 0;
        for (let at = 0; at < sent.length; at += batch) {
          const [count, length] = [saves.length, written("stderr").length];
          copy.add(sent.slice(at, at + batch));
          if (saves.length > count) lengthBefore = length;
        }
        copy.close();
        if (unwritten !== null && saves.length > 0) {
          saves.pop();
          for (let cut = Math.min(unwritten, written("stderr").length - lengthBefore); cut > 0; cut--) {
            const last = pathsOf("stderr").findLast((path) => statSync(path).size > 0 || rmSync(path));
            truncateSync(last, statSync(last).size - 1);
          }
        }
        saved = saves.at(-1) ?? saved;
      }
      const wanted = STREAMS.map((name) =>
        log.flatMap(({ stream, bytes }) => (stream === name ? `${bytes}` : [])).join(""),
      );
      const found = STREAMS.map(written);
      rmSync(directory, { recursive: true });
      expect(found).toEqual(wanted);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a terminal's log reads the same however it is cut into chunks", () => {
  const [first, second] = ["2026-01-01T00:00:00.000000001Z ", "2026-01-01T00:00:00.000000002Z "];
  const sent = Buffer.from(`${first}a long ${first}line ${second}\r\n${second}end`);
  for (let cut = 0; cut <= sent.length; cut++) {
    const reader = terminalEntries();
    const entries = [...reader.push(sent.subarray(0, cut)), ...reader.push(sent.subarray(cut)), ...reader.end()];
    expect(entries.map(({ bytes }) => `${bytes}`)).toEqual(["a long ", `line ${second}\r\n`, "end"]);
  }
});

test("stamps compare as times, whatever their zone and precision", () => {
  expect(compareStamps("2026-01-01T02:00:00+02:00", "2026-01-01T00:00:00.000Z")).toBe(0);
  expect(compareStamps("2026-01-01T00:00:00.1Z", "2026-01-01T00:00:00.099999999Z")).toBeGreaterThan(0);
});
