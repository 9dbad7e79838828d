import { defineState } from "../cgroup.ts";
import { fail } from "../errno.ts";
import { parseBytes, UNLIMITED_BYTES } from "../parse.ts";
import { belowRoot, type ControlFile, type Controller, since } from "./file.ts";

const HUGE_PAGE_BYTES = 2n ** 21n;
const wholePages = (bytes: bigint): bigint => bytes - (bytes % HUGE_PAGE_BYTES);
const UNLIMITED = wholePages(UNLIMITED_BYTES);

const stateOf = defineState("hugetlb", () => ({ faulted: UNLIMITED, reserved: UNLIMITED }));

function limit(key: "faulted" | "reserved", unlimited: "max" | "-1"): ControlFile {
  return {
    ...(key === "reserved" && { when: since(5, 7) }),
    read: (cgroup) => (cgroup.isV2 && stateOf(cgroup)[key] === UNLIMITED ? "max" : stateOf(cgroup)[key]),
    write(cgroup, text) {
      stateOf(cgroup)[key] = cgroup.parent ? wholePages(parseBytes(text, unlimited)) : fail("EINVAL");
    },
  };
}

export const hugetlb: Controller = {
  v1: {
    "hugetlb.2MB.limit_in_bytes": limit("faulted", "-1"),
    "hugetlb.2MB.rsvd.limit_in_bytes": limit("reserved", "-1"),
    "hugetlb.2MB.usage_in_bytes": { read: () => 0 },
  },
  v2: belowRoot({
    "hugetlb.2MB.max": limit("faulted", "max"),
    "hugetlb.2MB.rsvd.max": limit("reserved", "max"),
    "hugetlb.2MB.current": { read: () => 0 },
  }),
};
