// full: v2 v1 systemd
import assert from "node:assert/strict";
import { test } from "node:test";
import { cgroupRoot, cgroupVersion, sh } from "../src/guest.ts";

test("a file may leave a frozen process in a nested cgroup, for the next file to look for", async () => {
  const group = `${cgroupRoot}/${cgroupVersion === 1 ? "freezer/" : ""}litter/inner`;
  const freeze = cgroupVersion === 1 ? "echo FROZEN >freezer.state" : "echo 1 >cgroup.freeze";
  await sh(`mkdir -p ${group}; cd ${group}; setsid sleep 987 >/dev/null 2>&1 & echo $! >cgroup.procs; ${freeze}`);
  assert.match(await sh(`tee /tmp/litter <${group}/cgroup.procs`), /^\d+$/);
});
