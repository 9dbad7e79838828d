// full: v2 v1
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { cli, run, start } from "@cgwarden/vm/guest";
import { taskCgroups } from "./service/agent-support.ts";

const cwd = join(cli, "../../../..");

test("the README's commands work as root, and leave no cgroup", async () => {
  const lines = readFileSync(join(cwd, "README.md"), "utf8").matchAll(/^sudo cgwarden ([^&#\n]+)/gm);
  const [hello, agent, submit, top, ...others] = [...lines].map(([, words]) => [cli, ...words.trim().split(" ")]);
  assert.deepEqual(others, []);
  const outputOf = async (argv) => {
    const { code, output } = await run(argv, { cwd });
    assert.equal(code, 0, output);
    return output;
  };
  assert.match(await outputOf(hello), /Hello, world, from .*\/nomad.*\.greet/);
  const service = start(agent, { cwd });
  await service.waitForOutput(/agent ready/, 120_000);
  assert.match(await outputOf(submit), /healthy/);
  assert.equal((await outputOf(top)).match(/\btick\b/g).length, 2);
  await service.stop("SIGINT");
  assert.deepEqual(await taskCgroups(), []);
});
