// full: v2
// boots: 2
import assert from "node:assert/strict";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { boot, keptDir } from "../src/guest.ts";

test("only the kept folder outlives a reboot", async () => {
  const log = `${await keptDir()}/boots`;
  appendFileSync(log, `${boot}`);
  assert.equal(readFileSync(log, "utf8"), boot === 1 ? "1" : "12");
  assert.equal(existsSync("/tmp/marker"), false);
  writeFileSync("/tmp/marker", "");
});
