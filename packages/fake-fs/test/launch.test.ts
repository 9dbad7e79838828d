import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { createFakeKernel, createFakeLaunch } from "../src/index.ts";

function setUp() {
  const kernel = createFakeKernel();
  const { files } = kernel.ports;
  const directory = "/sys/fs/cgroup/a";
  files.write("/sys/fs/cgroup/cgroup.subtree_control", "+memory");
  files.mkdir(directory);
  files.write(`${directory}/memory.max`, "16M");
  const launch = createFakeLaunch(kernel, {
    async shout({ stdin, stdout, process }) {
      stdout.write(`${(await text(stdin)).toUpperCase()} ${process.uid}`);
      return 3;
    },
    hog: ({ process }) => process.allocate(2 ** 30),
    sleep: ({ process }) => process.exited,
  });
  return { launch, cgroup: { membership: { version: 2, directory } } };
}

test("a program has its streams, its user and its exit code", async () => {
  const child = await setUp().launch(["/usr/bin/shout"], { stdio: "pipe", uid: 7 });
  child.stdin.end("hello");
  expect([await text(child.stdout), await child.exited]).toEqual(["HELLO 7", { code: 3 }]);
});

test("its cgroup's limit kills it, and so does a timeout, in virtual time", async () => {
  const { launch, cgroup } = setUp();
  expect(await (await launch(["hog"], { cgroup })).exited).toEqual({ signal: 9 });
  expect(await (await launch(["sleep"], { timeout: 3_600_000 })).exited).toEqual({ signal: 15 });
  expect(await (await launch(["sleep"], { timeout: 1, namespaces: ["pid"] })).exited).toEqual({ signal: 9 });
});

test("it refuses what the real one does", async () => {
  const { launch } = setUp();
  await expect(launch(["nonesuch"])).rejects.toMatchObject({ name: "LaunchError", code: "ENOENT" });
  await expect(launch(["hog"], { namespace: ["pid"] })).rejects.toThrow("did you mean namespaces");
  const gone = { membership: { version: 2, directory: "/sys/fs/cgroup/b" } };
  await expect(launch(["hog"], { cgroup: gone })).rejects.toMatchObject({ name: "LaunchError", code: "ENOENT" });
});
