import { createFakeKernel } from "@cgwarden/fake-fs";
import { detectCgroups } from "@cgwarden/fingerprint";
import { describe, expect, test } from "vitest";
import { inspectV1 } from "../../cg1/src/index.ts";
import { inspectV2 } from "../../cg2/src/index.ts";
import { openCgroups } from "./support.ts";

const MiB = 2 ** 20;

describe.each(["v2", "v1", "comount", "systemd-hybrid"])("%s", (layout) => {
  async function setUp() {
    const kernel = createFakeKernel({ layout });
    const cgroups = await openCgroups({ ports: kernel.ports });
    await cgroups.budget.update({ memory: { maxBytes: 256 * MiB }, pids: { max: 50 } });
    const pool = await cgroups.create("pool", { cores: "1-2", cpu: { quota: 0.5 }, memory: { maxBytes: 64 * MiB } });
    const job = await pool.children.create("a:b", { pids: { max: 9 } });
    const { ports, process } = kernel.connect({ uid: 1000, cgroup: job.membership, readOnly: true });
    const inspect = (target) =>
      (cgroups.version === 1 ? inspectV1 : inspectV2)(ports, detectCgroups(ports.files), target);
    kernel.clearWrites();
    return { kernel, pool, job, process, inspect };
  }

  test("a user reads its own cgroup, by nothing, by pid and by path, and writes nothing", async () => {
    const { kernel, job, process, inspect } = await setUp();
    process.allocate(MiB);
    process.consume({ cacheBytes: 2 * MiB });
    for (const target of [{}, { pid: process.pid }, { path: inspect().path }, { path: job.path }]) {
      const found = inspect(target);
      expect(job.path.endsWith(found.path)).toBe(true);
      expect(await found.limits()).toMatchObject({ memory: { maxBytes: "max" }, pids: { max: 9 } });
      expect(await found.effectiveLimits()).toMatchObject({
        memory: { maxBytes: 64 * MiB },
        pids: { max: 9 },
        cpu: { quota: 0.5 },
      });
      expect((await found.stats()).memory).toMatchObject({ usageBytes: 3 * MiB, workingSetBytes: MiB });
      expect([await found.processes(), await found.readFile("pids.max")]).toEqual([[process.pid], "9"]);
    }
    expect((await inspect().effectiveLimits()).cpuset.cpus).toBe("1-2");
    expect(kernel.writes).toEqual([]);
  });

  test("children lead down from the root", async () => {
    const { inspect } = await setUp();
    let found = inspect({ path: "/" });
    expect([found.path, (await found.stats()).cpu.usageMicros]).toEqual(["/", 0]);
    const { path } = inspect();
    while (found.path !== path)
      found = (await found.children()).find((child) => `${path}/`.startsWith(`${child.path}/`));
    expect(await found.children()).toEqual([]);
  });

  test.each(["stats", "limits", "effectiveLimits", "children", "processes"])(
    "%s names a cgroup that vanishes at any point",
    async (call) => {
      for (let reads = 0, hasVanished = true; hasVanished; reads++) {
        const { kernel, pool, inspect } = await setUp();
        const { path, membership } = await pool.children.create("doomed");
        const found = inspect({ path });
        const whole = await found[call]();
        let left = reads;
        hasVanished = false;
        kernel.beforeOperation(({ operation }) => {
          if (operation === "rmdir" || left-- !== 0) return;
          hasVanished = true;
          for (const directory of membership.directories ?? [path]) kernel.ports.files.rmdir(directory);
        });
        const outcome = await found[call]().catch((error) => error.message);
        if (typeof outcome === "string") expect(outcome).toMatch(/doomed.*ENOENT.*removed/);
        else expect(outcome).toEqual(whole);
        if (reads === 0) expect(typeof outcome).toBe("string");
      }
    },
  );

  test("bad targets are refused by name", async () => {
    const { inspect } = await setUp();
    expect(() => inspect({ path: "/nonesuch" })).toThrow("no such cgroup");
    expect(() => inspect({ path: "/../../etc" })).toThrow('no ".."');
    expect(() => inspect({ pid: 99_999 })).toThrow("no such process");
    expect(() => inspect({ pid: 1, path: "/" })).toThrow("not both");
    expect(() => inspect({ paht: "/" })).toThrow("paht");
  });
});
