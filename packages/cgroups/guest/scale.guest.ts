// full: v2 v1
import assert from "node:assert/strict";
import { test } from "node:test";
import { launch } from "@cgwarden/launcher";
import { openCgroups, systemPorts } from "../src/index.ts";
import { cpusOf } from "./support.ts";

test("reserving a core takes as many writes with 200 sharing tasks as with one", async (t) => {
  const real = systemPorts();
  let writes = 0;
  const counted = (name) => (path, text) => {
    writes++;
    return real.files[name](path, text);
  };
  const files = { ...real.files, write: counted("write"), writeBlocking: counted("writeBlocking") };
  const cgroups = await openCgroups({ parent: "scale.slice", ports: { ...real, files } });
  const groups = [];
  t.after(async () => {
    for (const group of groups) await group.destroy();
    await cgroups.close();
  });

  async function writesWith(sharers) {
    let last = { pid: 0 };
    while (groups.length < sharers) {
      groups.push(await cgroups.create(`sharer-${groups.length}`));
      last = await launch(["/bin/busybox", "sleep", "1000"], { cgroup: groups.at(-1), stdio: "ignore" });
    }
    writes = 0;
    const owner = await cgroups.create("owner", { cores: "0" });
    const used = writes;
    assert.equal(cpusOf(last.pid), "1-3");
    await owner.destroy();
    return used;
  }
  const [few, many] = [await writesWith(1), await writesWith(200)];
  t.diagnostic(`${few} writes with one task, ${many} with 200`);
  assert.ok(few > 0 && many <= few, `${few}, then ${many}`);
});
