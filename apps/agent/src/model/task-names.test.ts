import fc from "fast-check";
import { expect, test } from "vitest";
import { cgroupName, folderName } from "./task-names.ts";

const pieces = fc.constantFrom(".", "..", "/", "\n", "\0", "%", "%2e", "é", "a", "alloc", "x".repeat(100));
const names = fc.array(pieces, { minLength: 1, maxLength: 5 }).map((parts) => parts.join(""));

test("ordinary names are kept", () => {
  expect([folderName("wéb v1.2"), cgroupName("a1", "web-v1.2")]).toEqual(["wéb v1.2", "a1.web-v1.2"]);
});

test("any name gives one short, harmless path component of its own", () => {
  fc.assert(
    fc.property(names, names, (name, other) => {
      expect(folderName(name)).not.toMatch(/[/\n\0]|^(\.\.?|alloc)$/);
      expect(cgroupName("a1", name)).toMatch(/^a1(\.[\w%-]+)+\.?$/);
      expect(Buffer.byteLength(folderName(name) + cgroupName("", name))).toBeLessThanOrEqual(301);
      expect([folderName(name) === folderName(other), cgroupName("", name) === cgroupName("", other)]).toEqual([
        name === other,
        name === other,
      ]);
    }),
    { seed: 1, numRuns: 500 },
  );
});
