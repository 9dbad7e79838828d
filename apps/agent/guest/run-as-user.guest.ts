// full: systemd
// fresh
import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { test } from "node:test";
import { cli, run, START_USER_MANAGER, sh, tempDir } from "@cgwarden/vm/guest";
import { shellJob } from "./service/agent-support.ts";

test("run, as a user with no cgroup of its own, gets a scope from systemd and enforces its limits there", async () => {
  const Job = shellJob("hog", "exec dd if=/dev/zero of=/dev/null bs=200M count=1", { type: "batch" });
  const cwd = tempDir({ "hog.json": JSON.stringify({ Job }) });
  chmodSync(cwd, 0o755);
  const argv = ["setpriv", "--reuid=1000", "--regid=1000", "--clear-groups", process.execPath, cli, "run", "hog.json"];
  assert.match((await run(argv, { cwd })).output, /Cannot enforce limits: user 1000 may not manage/);
  await sh(START_USER_MANAGER);
  assert.match((await run(argv, { cwd })).output, /cgwarden-groups.scope\/groups.slice[\s\S]*OOM Killed/);
});
