// ci: v2 v1
// full: v2@6.12 v1@6.12 v2@5.10 v1@5.10
import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { cgroupVersion, kernel, run, tempDir } from "@cgwarden/vm/guest";
import type { KernelVersion } from "../src/index.ts";
import { Episode, type Machine, randomEpisodes } from "./replay/episode.ts";
import { readStep } from "./replay/steps.ts";

const machine: Machine = { layout: `v${cgroupVersion === 2 ? 2 : 1}`, version: kernel as KernelVersion };

function onTheKernel(operations: string): ReturnType<typeof run> {
  return run(["perl", `${import.meta.dirname}/replay/player.pl`, `${tempDir({ operations })}/operations`]);
}

test("the fake answers 5,000 random operations as the kernel does", async (context) => {
  const { code, output } = await onTheKernel(await text(randomEpisodes(machine, 1, 5000)));
  assert.equal(code, 0, output);
  assert.ok(Number.parseInt(output, 10) >= 5000, output);
  context.diagnostic(output);
});

test("a wrong answer of the fake's is reported", async () => {
  const episode = new Episode(1, machine, "pids");
  await episode.play(readStep(`${episode.sandboxes[0]}/pids.max`));
  const { code, output } = await onTheKernel(episode.lines.join("\n").replace("\tmax%0A\t", "\t7%0A\t"));
  assert.equal(code, 1);
  assert.match(output, /^seed 1: the kernel gave ok max%0A for: /);
});

// Debian's 6.12 has no memory controller on v1.
if (cgroupVersion === 2 || kernel !== "6.12") {
  test("an OOM kills the same process and is counted in the same cgroups", async () => {
    const episode = new Episode(1, machine, "memory");
    const [sandbox] = episode.sandboxes;
    const [limit, events] =
      cgroupVersion === 2 ? ["memory.max", "memory.events"] : ["memory.limit_in_bytes", "memory.oom_control"];
    await episode.play({ operation: ["mkdir", `${sandbox}/a`], changes: true });
    await episode.play({ operation: ["write", `${sandbox}/${limit}`, "16M"], changes: true });
    for (const pid of ["{0}", "{1}", "{2}"])
      await episode.play({ operation: ["write", `${sandbox}/a/cgroup.procs`, pid], changes: true });
    await episode.play({ operation: ["allocate", 1, 2 ** 26], changes: true });
    await episode.play(readStep(`${sandbox}/a/cgroup.procs`));
    for (const path of [`${sandbox}/${events}`, `${sandbox}/a/${events}`])
      await episode.play({ operation: ["match", path, String.raw`(oom_kill \d+)`] });
    const { output } = await onTheKernel(episode.lines.join("\n"));
    assert.match(output, /^9 operations agreed, .*: ok 9$/m);
  });
}
