// ci: v2 v1
// full: v2@6.12 v1@6.12 v2@5.10 v1@5.10
import assert from "node:assert/strict";
import { test } from "node:test";
import { cgroupVersion, kernel } from "@cgwarden/vm/guest";
import { Episode } from "./replay/episode.ts";
import { emptyTally, playEpisode, replay } from "./replay/replay.ts";
import { readStep } from "./replay/steps.ts";
import { realWorld } from "./replay/world.ts";

test("the fake answers 2,000 random operations as the kernel does", (context) => replay(context, 1, 2000));

// Debian's 6.12 has no memory controller on v1.
if (cgroupVersion === 2 || kernel !== "6.12") {
  test("an OOM kills the same process and is counted in the same cgroups", async () => {
    const tally = emptyTally();
    const episode = new Episode(1, await realWorld(), tally, "memory");
    const [sandbox] = episode.sandboxes;
    const [limit, events] =
      cgroupVersion === 2 ? ["memory.max", "memory.events"] : ["memory.limit_in_bytes", "memory.oom_control"];
    await playEpisode(episode, async () => {
      await episode.play({
        label: "allocate past the parent's limit",
        changes: true,
        run({ world, workers }) {
          const { files } = world.ports;
          files.mkdir(`${sandbox}/a`);
          files.write(`${sandbox}/${limit}`, "16M");
          for (const { pid } of workers) files.write(`${sandbox}/a/cgroup.procs`, `${pid}`);
          return workers[1]?.allocate(2 ** 26);
        },
      });
      await episode.play(readStep(`${sandbox}/a/cgroup.procs`));
      for (const path of [`${sandbox}/${events}`, `${sandbox}/a/${events}`]) {
        await episode.play({
          label: `read ${path}`,
          run: ({ world }) => world.ports.files.read(path).match(/oom_kill \d+/),
        });
      }
    });
    assert.deepEqual(tally.disagreements, []);
    assert.deepEqual([...tally.outcomes], [["ok", 4]]);
  });
}
