// full: v2 v1
// engines
// timeout: 600
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { cli, run, start, startDocker, waitFor } from "@cgwarden/vm/guest";
import { taskCgroups } from "./service/agent-support.ts";

const cwd = join(cli, "../../../..");

test("the README's commands work as root, and leave no cgroup", async () => {
  const lines = readFileSync(join(cwd, "README.md"), "utf8").matchAll(/^sudo cgwarden ([^&#\n]+)/gm);
  const [hello, web, agent, submit, top, ...others] = [...lines].map(([, words]) => [cli, ...words.trim().split(" ")]);
  assert.deepEqual(others, []);
  const outputOf = async (argv) => {
    const { code, output } = await run(argv, { cwd });
    assert.equal(code, 0, output);
    return output;
  };
  assert.match(await outputOf(hello), /Hello, world, from .*\/nomad.*\.greet/);
  const engine = await startDocker();
  await engine.makeImage("busybox:1.37");
  const container = start(web, { cwd });
  await container.waitForOutput(/Task started/, 120_000);
  assert.equal(await waitFor(async () => (await fetch("http://127.0.0.1:8080")).text()), "Hello from core 0\n");
  await container.waitForOutput(/response:200/);
  assert.equal((await container.stop("SIGINT")).code, 0, container.output());
  assert.deepEqual(await engine.call("GET", "/containers/json?all=1"), []);
  const service = start(agent, { cwd });
  await service.waitForOutput(/agent ready/, 120_000);
  assert.match(await outputOf(submit), /healthy/);
  assert.equal((await outputOf(top)).match(/\btick\b/g).length, 2);
  await service.stop("SIGINT");
  assert.deepEqual(await taskCgroups(), []);
});
