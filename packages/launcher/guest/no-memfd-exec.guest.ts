// full: v2@6.12
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { tempDir } from "@cgwarden/vm/guest";
import { read, shell } from "./support.ts";

test("a host that forbids executing a memfd still launches, and keeps no file", async (t) => {
  const setting = "/proc/sys/vm/memfd_noexec";
  const before = read(setting);
  t.after(() => writeFileSync(setting, before));
  writeFileSync(setting, "2");
  process.env.TMPDIR = tempDir();
  assert.equal((await shell("echo launched")).output, "launched");
  assert.deepEqual(readdirSync(process.env.TMPDIR), []);
});
