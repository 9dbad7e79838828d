// ci: v2
// full: v1
// The same cases with every call of Linux 5.2 and later answering ENOSYS, as on RHEL 8.
import assert from "node:assert/strict";
import { constants } from "node:os";
import { test } from "node:test";
import { addressOf, syscall, syscallNumber, trySyscall } from "@cgwarden/linux";
import { struct32, struct64 } from "../src/table.ts";
import { cgroupCases } from "./cgroup-cases.ts";
import { isolationCases } from "./isolation-cases.ts";

/** Just past io_uring, which libuv has begun to use by now. */
const FIRST_NEW_CALL = 428;
const [LOAD_NUMBER, JUMP_IF_AT_LEAST, RETURN] = [0x20, 0x35, 0x06];
const [FAIL_WITH, ALLOW] = [0x50000, 0x7fff0000];
const [SET_MODE_FILTER, ALL_THREADS] = [1, 1];
const SKIP_ONE_IF_FALSE = 1 << 24;

const filter = struct32(
  [
    [LOAD_NUMBER, 0],
    [JUMP_IF_AT_LEAST | SKIP_ONE_IF_FALSE, FIRST_NEW_CALL],
    [RETURN, FAIL_WITH | constants.errno.ENOSYS],
    [RETURN, ALLOW],
  ].flat(),
);
syscall("seccomp", SET_MODE_FILTER, ALL_THREADS, struct64(filter.length / 8, addressOf(filter)));

test("the newer calls are gone", () => {
  for (const name of ["clone3", "pidfd_open", "mount_setattr"] as const) {
    assert.equal(trySyscall(name), -constants.errno.ENOSYS, `${name} is ${syscallNumber(name)}`);
  }
});

cgroupCases();
isolationCases();
