import fc from "fast-check";
import { expect, test } from "vitest";
import { parseMountinfo, resolveLayout } from "./index.ts";

const BASE = ["9 1 8:1 / / rw - xfs /dev/sda1 rw", "10 9 0:5 / /sys rw shared:2 - sysfs sysfs rw"];
const TMPFS = "20 10 0:6 / /sys/fs/cgroup rw - tmpfs tmpfs rw,mode=755";
const layoutOf = (...lines) => resolveLayout([...BASE, ...lines].join("\n"));

test("cgroup2 mounted over a tmpfs is v2, and the tmpfs is reported as hidden", () => {
  expect(layoutOf(TMPFS, "12 20 0:7 / /sys/fs/cgroup rw - cgroup2 none rw")).toEqual({
    layout: "v2",
    unified: "/sys/fs/cgroup",
    controllers: {},
    hidden: [{ mountPoint: "/sys/fs/cgroup", type: "tmpfs", controllers: [] }],
  });
});

test("controllers are found co-mounted and away from the usual place", () => {
  expect(layoutOf("21 9 0:7 / /dev/cgroup rw - cgroup none rw,xattr,memory,cpu,release_agent=/pids")).toMatchObject({
    layout: "v1",
    controllers: { cpu: "/dev/cgroup", memory: "/dev/cgroup" },
  });
});

test("a mount above hides a hierarchy, and one whose name is only a prefix does not", () => {
  const { controllers, hidden } = layoutOf(
    "21 9 0:7 / /a/cpu rw - cgroup none rw,cpu",
    "22 9 0:8 / /b/memory rw - cgroup none rw,memory",
    "23 9 0:9 / /a rw - tmpfs none rw",
    "24 9 0:9 / /b/mem rw - tmpfs none rw",
  );
  expect(controllers).toEqual({ memory: "/b/memory" });
  expect(hidden).toEqual([{ mountPoint: "/a/cpu", type: "cgroup", controllers: ["cpu"] }]);
});

test("a named hierarchy alone is no layout", () => {
  expect(layoutOf(TMPFS, "21 20 0:7 / /sys/fs/cgroup/systemd rw - cgroup cpu rw,name=memory").layout).toBe("none");
});

test("of two mounts of one hierarchy the one in the usual place wins", () => {
  const lines = [
    "21 9 0:7 / /c rw - cgroup none rw,pids",
    TMPFS,
    "22 20 0:7 / /sys/fs/cgroup/p rw - cgroup none rw,pids",
  ];
  expect(layoutOf(...lines).controllers).toEqual({ pids: "/sys/fs/cgroup/p" });
});

test("escapes are decoded once", () => {
  expect(layoutOf("21 9 0:7 / /a\\040b\\134012é rw - cgroup2 none rw").unified).toBe("/a b\\012é");
});

test("an empty source, a hyphen as source and unknown optional fields are all read", () => {
  const lines = ["21 9 0:7 / /a rw - cgroup  rw,cpu", "22 9 0:8 / /b rw new:1 master:2 - cgroup - rw,pids"];
  expect(layoutOf(...lines).controllers).toEqual({ cpu: "/a", pids: "/b" });
});

test("a table saved with a BOM, CRLF and tabs reads the same", () => {
  const text = [TMPFS, "21 20 0:7 / /sys/fs/cgroup/cpu rw - cgroup none rw,cpu", ...BASE].join("\n");
  expect(parseMountinfo(`\uFEFF${text.replaceAll("\n", "\r\n").replaceAll(" ", "\t")}\r\n`)).toEqual(
    parseMountinfo(text),
  );
});

test("a chroot with no line for its root still shows its mounts", () => {
  expect(
    resolveLayout("30 7 0:5 / /sys rw - sysfs sysfs rw\n31 30 0:7 / /sys/fs/cgroup ro - cgroup2 x rw").layout,
  ).toBe("v2");
});

test("a bare mount over the root hides nothing, as lookup starts beneath it", () => {
  expect(layoutOf("21 10 0:7 / /sys/fs/cgroup rw - cgroup2 x rw", "22 9 0:8 / / rw - tmpfs x rw").layout).toBe("v2");
});

test("parent ids that form a loop are unreachable, not endless", () => {
  expect(layoutOf("21 22 0:7 / /a rw - cgroup2 x rw", "22 21 0:8 / /a/b rw - tmpfs x rw").layout).toBe("none");
});

test("a foreign line is never fatal and changes nothing", () => {
  const v2 = "21 10 0:7 / /sys/fs/cgroup rw - cgroup2 x rw";
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), fc.nat(v2.indexOf("-")), (junk, cut) => {
      expect(layoutOf(junk, v2.slice(0, cut), v2)).toEqual(layoutOf(v2));
    }),
    { seed: 5 },
  );
});

/** Mounts each path in turn as the kernel does, then looks every mount point up. */
function simulate(paths, ids) {
  const mounts = [{ id: ids[0], parent: undefined, path: "/" }];
  const lookUp = (path) => {
    let current = mounts[0];
    let walked = "";
    for (const name of path.split("/").slice(1)) {
      walked += `/${name}`;
      for (let top = current; top; top = mounts.find((mount) => mount.parent === current && mount.path === walked))
        current = top;
    }
    return current;
  };
  for (const path of paths) mounts.push({ id: ids[mounts.length], parent: lookUp(path), path });
  return mounts.map((mount) => ({
    id: mount.id,
    line: `${mount.id} ${mount.parent?.id ?? 0} 0:1 / ${mount.path.replaceAll(" ", "\\040")} rw - tmpfs none rw`,
    visible: !mount.parent || lookUp(mount.path) === mount,
  }));
}

test("in any generated tree, with any ids and line order, the visible mounts are those that lookup finds", () => {
  const path = fc
    .array(fc.constantFrom("a", "ab", "a b"), { minLength: 1, maxLength: 3 })
    .map((names) => `/${names.join("/")}`);
  const permutation = fc.shuffledSubarray(
    Array.from({ length: 21 }, (_, index) => index + 1),
    { minLength: 21 },
  );
  fc.assert(
    fc.property(fc.array(path, { maxLength: 20, size: "max" }), permutation, permutation, (paths, ids, order) => {
      const mounts = simulate(paths, ids).sort((a, b) => order.indexOf(a.id) - order.indexOf(b.id));
      const parsed = parseMountinfo(mounts.map(({ line }) => line).join("\n"));
      expect(parsed.map(({ id, visible }) => [id, visible])).toEqual(mounts.map(({ id, visible }) => [id, visible]));
    }),
    { seed: 6, numRuns: 500 },
  );
});
