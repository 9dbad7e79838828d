// full: v2 v1 systemd
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { cgroupRoot, sh } from "../src/guest.ts";

test("the processes and cgroups of the previous file are gone", async () => {
  assert.equal(existsSync(`/proc/${readFileSync("/tmp/litter", "utf8").trim()}`), false);
  assert.equal(await sh(`find ${cgroupRoot} -name litter`), "");
});
