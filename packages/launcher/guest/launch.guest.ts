// ci: v2 v1
// full: v2@6.12 v2@5.10 v1@5.10
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { setPriority } from "node:os";
import { test } from "node:test";
import { cgroupCases } from "./cgroup-cases.ts";
import { isolationCases } from "./isolation-cases.ts";
import { sandboxCases } from "./sandbox-cases.ts";
import { shell } from "./support.ts";

test("the parent's OOM score, priority and umask are not passed on", async () => {
  writeFileSync("/proc/self/oom_score_adj", "-1000");
  setPriority(-5);
  const umask = process.umask(0o077);
  const { output } = await shell("cat /proc/self/oom_score_adj; cut -d' ' -f19 /proc/self/stat; umask");
  process.umask(umask);
  assert.equal(output, "0\n0\n0022");
});

cgroupCases();
isolationCases();
sandboxCases();

test("after this process drops root, so do its launches", async () => {
  process.seteuid?.(65534);
  try {
    assert.equal((await shell("grep Uid /proc/self/status | cut -f3")).output, "65534");
  } finally {
    process.seteuid?.(0);
  }
});
