import { encode } from "@msgpack/msgpack";
import fc from "fast-check";
import { expect, test } from "vitest";
import { BoundaryFinder } from "./boundary.ts";
import { decodeValue, encodeValue } from "./codec.ts";
import { ProtocolError } from "./errors.ts";

const hex = (value) => Buffer.from(encodeValue(value)).toString("hex");
const seeded = { seed: 8, numRuns: 300 };

test("a whole number past 32 bits is written as an integer, since Go refuses a float", () => {
  expect(hex(60e9)).toBe("cf0000000df8475800");
  expect(hex(1.7e18)).toMatch(/^cf/);
  expect(hex(-(2 ** 40))).toMatch(/^d3/);
  expect(hex(0.5)).toMatch(/^cb/);
});

test("a date takes Go's binary form, and Go's zero time reads as null", () => {
  expect(hex(new Date(1500))).toBe("c40f010000000e7791f7011dcd6500ffff");
  expect(decodeValue(Buffer.from("af010000000e7791f7011dcd6500ffff", "hex"))).toEqual(new Date(1500));
  expect(decodeValue(Buffer.from("af01000000000000000000000000ffff", "hex"))).toBeNull();
});

test("a string under a byte key stays bytes, even if it looks like a time; elsewhere that key is text", () => {
  const input = Buffer.from("010000000e7791f7011dcd6500ffff", "hex");
  expect(decodeValue(encode({ Stdin: { Data: input } }), ["Data"])).toEqual({ Stdin: { Data: input } });
  expect(decodeValue(encode({ Env: { Data: "x" } }))).toEqual({ Env: { Data: "x" } });
});

test("a key named __proto__ is data", () => {
  const decoded = decodeValue(encodeValue(JSON.parse('{"__proto__": {"a": 1}}')));
  expect(JSON.stringify(decoded)).toBe('{"__proto__":{"a":1}}');
  expect(decoded.a).toBeUndefined();
});

test("a value's end is found when its last byte arrives, and no sooner", () => {
  const values = fc.oneof(
    fc.jsonValue(),
    fc.uint8Array({ maxLength: 300, size: "max" }),
    fc.date({ noInvalidDate: true }),
  );
  fc.assert(
    fc.property(fc.array(values, { maxLength: 20, size: "max" }), (value) => {
      const bytes = Buffer.from(encode(value));
      const finder = new BoundaryFinder(2 ** 20);
      let size = 0;
      while (size < bytes.length && finder.find(bytes.subarray(0, size)) === undefined) size++;
      expect(size).toBe(bytes.length);
      expect(finder.find(Buffer.concat([bytes, bytes]))).toBe(bytes.length);
    }),
    { ...seeded, numRuns: 100 },
  );
});

test.each([
  ["a string", "db7fffffff"],
  ["an array", "dd7fffffff"],
  ["nesting", "91".repeat(200)],
])("%s past the limit is refused from its header alone", (_, bytes) => {
  expect(() => new BoundaryFinder(2 ** 20).find(Buffer.from(bytes, "hex"))).toThrow(ProtocolError);
});

test("random bytes give a value or a protocol error, nothing else", () => {
  fc.assert(
    fc.property(fc.uint8Array({ minLength: 1, maxLength: 40 }), (bytes) => {
      try {
        const size = new BoundaryFinder(1000).find(Buffer.from(bytes));
        if (size !== undefined) decodeValue(bytes.subarray(0, size));
      } catch (error) {
        expect(error).toBeInstanceOf(ProtocolError);
      }
    }),
    seeded,
  );
});
