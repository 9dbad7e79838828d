import fc from "fast-check";
import { expect, test } from "vitest";
import { LineSearch } from "./log-text.ts";

test("a search finds the same lines however the log is cut into pieces", () => {
  const piece = fc.string({ unit: fc.constantFrom("a", "A", ".", "b", "\n") });
  const holds = fc.property(fc.array(piece), (pieces) => {
    const search = new LineSearch("a.");
    for (const text of [...pieces, "\n"]) search.add(text);
    expect(search.lines).toEqual(
      pieces
        .join("")
        .split("\n")
        .filter((line) => /a\./i.test(line)),
    );
  });
  fc.assert(holds, { seed: 1 });
});

test("a line with no end is searched too, and only what is near the match is kept", () => {
  const search = new LineSearch("needle");
  for (const text of [`${"x".repeat(300_000)}nee`, `dle${"x".repeat(300_000)}`, "\n"]) search.add(text);
  expect(search.lines).toEqual([`${"x".repeat(1000)}needle${"x".repeat(994)}`]);
});
