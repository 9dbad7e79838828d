import { quote } from "@cgwarden/hcl/internal";
import { expect, test } from "vitest";
import { Concealer } from "./concealer.ts";

const LONG = "0123456789abcdef".repeat(8);

test.each([
  ["as it is", "hunter2", "no such file hunter2", "no such file <redacted>"],
  ["as a number", 918273, "pin 918273", "pin <redacted>"],
  ["as JSON", 'a "b" c', JSON.stringify('a "b" c'), '"<redacted>"'],
  ["in a URL", "p@ss word", "GET /?key=p%40ss%20word", "GET /?key=<redacted>"],
  ["by one of its lines", "first line\nsecond line", "at second line", "at <redacted>"],
  ["cut short", LONG, quote(`--key=${LONG}`), '"--key=<redacted>..."'],
  ["around a shorter one", ["abcd", "xxabcdxx"], "xxabcdxx", "<redacted>"],
  ["unless it is a flag or very short", ["true", "1"], "true 1...", "true 1..."],
])("a secret is hidden %s", (_how, secret, text, expected) => {
  const concealer = new Concealer();
  concealer.add({ nested: new Map([["key", secret]]) });
  expect(concealer.hideIn({ Details: { text } })).toEqual({ Details: { text: expected } });
});
