import { expect, test } from "vitest";
import { checkLimits } from "./check-limits.ts";
import { parseDeviceRule } from "./device-rules.ts";
import { mergeLimits, withoutUnsupported } from "./limit-paths.ts";

const rules = (...texts) => ({ devices: texts.map(parseDeviceRule) });

test.each([
  [null, "limits"],
  [{ memory: 64 }, "memory"],
  [{ memory: { maxBytes: -1 } }, "memory.maxBytes"],
  [{ memory: { maxBytes: "64" } }, "memory.maxBytes"],
  [{ memory: { maxBytes: 1.5 } }, "memory.maxBytes"],
  [{ memory: { maxBytes: 2 ** 60 } }, "memory.maxBytes"],
  [{ memory: { maxBytes: 1, lowBytes: 2 } }, "memory.lowBytes"],
  [{ memory: { maxbytes: 1 } }, "limit"],
  [{ constructor: 1 }, "limit"],
  [{ cpu: { weight: 0 } }, "cpu.weight"],
  [{ cpu: { quota: Number.NaN } }, "cpu.quota"],
  [{ cores: -1 }, "cores"],
  [{ cores: 1, cpuset: { cpus: "0" } }, "cpuset.cpus"],
  [{ io: { devices: [{ minor: 0 }] } }, "io.devices[0].major"],
  [{ hugetlb: { "../x": 1 } }, "huge page size"],
  [{ devices: ["c 1:3 r"] }, "devices[0]"],
  [{ devices: Array(1001).fill(parseDeviceRule("a")) }, "devices"],
  [rules("c 1:* rw", "deny c 1:3 r"), "device rule"],
])("bad limits %# are refused, naming the field", (limits, field) => {
  expect(() => checkLimits(limits)).toThrow(expect.objectContaining({ name: "InvalidInputError", field }));
});

test.each([{}, { pids: { max: 0 }, memory: undefined }, rules("c 1:3 rw", "deny c 1:3 w"), rules("a", "deny c 1:* r")])(
  "good limits %# are accepted",
  (limits) => expect(() => checkLimits(limits)).not.toThrow(),
);

test("a later update replaces only the fields that it names", () => {
  const disk = { major: 8, minor: 0 };
  const base = { memory: { maxBytes: 9, lowBytes: 1 }, io: { devices: [{ ...disk, readOpsPerSecond: 5 }] }, cores: 1 };
  const update = { memory: { maxBytes: undefined, lowBytes: 0 }, io: { devices: [{ ...disk, writeOpsPerSecond: 6 }] } };
  expect(mergeLimits(base, update)).toEqual({
    memory: { maxBytes: 9, lowBytes: 0 },
    io: { devices: [{ ...disk, readOpsPerSecond: 5, writeOpsPerSecond: 6 }] },
    cores: 1,
  });
});

test("dropping unsupported limits leaves the rest, and the original", () => {
  const limits = { memory: { maxBytes: 9, highBytes: 5 }, devices: [] };
  const unsupported = ["memory.highBytes", "devices"].map((limit) => ({ limit, reason: "" }));
  expect(withoutUnsupported(limits, unsupported)).toEqual({ memory: { maxBytes: 9 } });
  expect(limits.memory.highBytes).toBe(5);
});
