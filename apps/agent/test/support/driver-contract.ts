import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { eventually, taskFolder } from "./task-launches.ts";

/**
 * What the runner relies on, of any driver. `open(directory)` gives the driver as a new agent would load it, with a
 * `close` that lets go as an exiting agent does. `configOf(argv)` gives the config of a task that runs `argv`.
 * `more` has what else its runs need, and `killed` is its exit for a SIGKILL.
 */
export function describeDriver(name, { open, configOf, more, killed = { signal: 9 } }) {
  function setUp() {
    const folder = taskFolder();
    const [taskDirectory, sharedDirectory] = ["task", "alloc"].map((each) => join(folder.directory, each));
    for (const path of [join(taskDirectory, "local"), sharedDirectory]) mkdirSync(path, { recursive: true });
    const runOf = (argv, run = 0) => {
      const { id, logs, env } = folder.task("t", "", { run });
      return {
        placed: { task: { User: "" } },
        ...more,
        id,
        logs,
        taskDirectory,
        sharedDirectory,
        env: { ...env, WORD: "a b" },
        config: configOf(argv),
      };
    };
    async function agent() {
      const { driver, close } = await open(folder.directory);
      onTestFinished(close);
      const start = async (run) => {
        await driver.prepare?.(run, new AbortController().signal);
        return driver.start(run);
      };
      return { driver, start, close };
    }
    return { ...folder, agent, runOf, script: (script, run) => runOf(["sh", "-c", script], run) };
  }

  describe(`the driver ${name}`, () => {
    test("gives a run its variables, logs its output, and keeps its exit until that is acknowledged", async () => {
      const { agent, script, output } = setUp();
      const { driver, start } = await agent();
      const run = script('echo "$WORD"; echo oh >&2; exit 42');
      const process = await start(run);
      expect(await process.exited).toEqual({ code: 42 });
      await process.flushLogs();
      expect([output("t"), output("t", "stderr")]).toEqual(["a b\n", "oh\n"]);
      await process.signal("SIGKILL");
      expect(await (await driver.recover(run, [])).exited).toEqual({ code: 42 });
      await process.acknowledge();
      expect(await driver.recover(run, [])).toBeUndefined();
    });

    test("starts an id once, and finds nothing for one that never started", async () => {
      const { agent, script } = setUp();
      const { driver, start } = await agent();
      const run = script("exec sleep 60");
      const processes = [...(await Promise.all([start(run), start(run)])), await start(run)];
      expect(new Set(processes.map(({ pid }) => pid)).size).toBe(1);
      expect(await driver.recover(script("true", 1), [])).toBeUndefined();
      await processes[0].signal("SIGKILL");
      expect(await processes[2].exited).toEqual(killed);
    });

    test("hands a live run to the next agent, which can signal it and run commands in it", async () => {
      const { agent, script, output } = setUp();
      const run = script('trap "echo bye; exit 7" TERM; echo up; for i in $(seq 600); do sleep 0.1; done');
      const first = await agent();
      const { pid } = await first.start(run);
      await eventually(() => output("t")).toBe("up\n");
      await first.close();
      const { driver } = await agent();
      const process = await driver.recover(run, []);
      await driver.retain(new Set([run.id]));
      const session = await process.exec({ argv: ["sh", "-c", 'echo "$WORD"; exit 3'], tty: false });
      session.stderr.resume();
      expect([process.pid, await text(session.stdout), await session.exited]).toEqual([pid, "a b\n", { code: 3 }]);
      await process.signal("SIGTERM");
      expect(await process.exited).toEqual({ code: 7 });
      await process.flushLogs();
      expect(output("t")).toBe("up\nbye\n");
    });

    test("forgets the ended runs that the next agent does not retain", async () => {
      const { agent, script } = setUp();
      const [kept, dropped] = [script("exit 1", 0), script("exit 2", 1)];
      const first = await agent();
      for (const run of [kept, dropped]) await (await first.start(run)).exited;
      await first.close();
      const { driver } = await agent();
      await driver.retain(new Set([kept.id]));
      expect(await (await driver.recover(kept, [])).exited).toEqual({ code: 1 });
      expect(await driver.recover(dropped, [])).toBeUndefined();
    });

    test("rejects a command that is not there by its name, and the id stays usable", async () => {
      const { agent, script, runOf } = setUp();
      const { start } = await agent();
      await expect(start(runOf(["no-such-command"]))).rejects.toThrow(/no-such-command/);
      expect(await (await start(script("true"))).exited).toEqual({ code: 0 });
    });
  });
}
