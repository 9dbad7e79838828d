import { expect, test } from "vitest";
import { formatDeviceRule, parseDeviceRule } from "./device-rules.ts";
import { InvalidInputError } from "./errors.ts";

test.each([
  ["c 10:200 rw", "c 10:200 rw"],
  [" allow\tb  8:*  wr\r\n", "b 8:* rw"],
  ["deny a", "deny a *:* rwm"],
])("%j means %j", (text, normal) => {
  expect(formatDeviceRule(parseDeviceRule(text))).toBe(normal);
});

test.each(["", "c", "c 1:3", "x 1:3 r", "c 1:3 rx", "c -1:3 r", "c 4096:0 r", "a 1:3 r"])("%j is refused", (text) => {
  expect(() => parseDeviceRule(text)).toThrow(InvalidInputError);
});
