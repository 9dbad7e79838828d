import { openFakeCgroups } from "@cgwarden/cgroups/testing";
import { expect, test } from "vitest";
import { readerOfCgroups } from "./cgroups.ts";
import { renderPlain } from "./render.ts";

test("a subtree is shown with the limits that bind each cgroup, less those that have gone", async () => {
  const { cgroups, kernel } = await openFakeCgroups({ layout: "v1" });
  const pool = await cgroups.create("pool", { memory: { maxBytes: 2 ** 26 } });
  const [job, doomed] = [await pool.children.create("job"), await pool.children.create("doomed")];
  kernel.spawn({ cgroup: job.membership }).allocate(2 ** 21);
  const read = await readerOfCgroups("/nomad/pool", kernel.connect({ uid: 1000 }).ports);
  await doomed.destroy();
  const rows = renderPlain(await read(), "name")
    .trim()
    .split("\n")
    .map((line) => line.split(/ +/).slice(0, 5));
  expect(rows).toEqual([
    ["CGROUP", "CPU%", "THR%", "MEM", "LIMIT"],
    ["/nomad/pool", "0.0", "0.0", "2.0M", "64M"],
    ["/nomad/pool/job", "0.0", "0.0", "2.0M", "64M"],
  ]);
});
