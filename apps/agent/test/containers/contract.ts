import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { waitFor } from "@cgwarden/vm/host";

const numbers = (count) => Array.from({ length: count }, (_, index) => `${index + 1}\n`).join("");

/**
 * What the driver relies on of an engine, run against the fake and the real ones. Each case gets a `driverRig`, and
 * `{ publish(name, { StopSignal, login }), registry, lockedRegistry, login, restart() }`.
 */
export const engineCases = {
  async "a run's two streams arrive byte for byte, then its exit, and nothing is left once that is acknowledged"(rig) {
    const driver = await rig.open();
    const long = "head -c $1 /dev/zero | tr '\\0' x; echo";
    const script = `long() { ${long}; }; echo "$WORD"; long 17000; long 32768; echo end; printf 'a\\377b' >&2; exit 42`;
    const process = await driver.run(rig.script(script));
    assert.deepEqual(await process.exited, { code: 42 });
    assert.equal(rig.output(), `a b\n${"x".repeat(17_000)}\n${"x".repeat(32_768)}\nend\n`);
    assert.equal(rig.output("stderr"), "a\xffb");
    await process.signal("SIGKILL");
    assert.deepEqual(await rig.containers(), [rig.containerName]);
    await process.acknowledge();
    assert.deepEqual([await rig.containers(), rig.notices, rig.warnings], [[], [], []]);
  },

  async "a terminal's output keeps its own timestamps and long lines"(rig) {
    const stamped = "2026-01-02T03:04:05.123456789Z 2026-01-02T03:04:05Z hello";
    const script = `echo ${stamped}; head -c 17000 /dev/zero | tr '\\0' x; echo; printf end`;
    const process = await (await rig.open()).run(rig.script(script, { tty: true }));
    await process.exited;
    assert.equal(rig.output(), `${stamped}\r\n${"x".repeat(17_000)}\r\nend`);
    await process.acknowledge();
  },

  async "the next agent carries on with a live run's log, runs commands in it, and signals it"(rig) {
    const run = rig.script('trap "seq 2001 4000; exit 7" USR1; seq 2000; while :; do sleep 0.2; done');
    const first = await rig.open();
    const { pid } = await first.run(run);
    await waitFor(() => rig.output() === numbers(2000));
    await first.close();
    const process = await (await rig.open()).recover(run, []);
    const session = await process.exec({ argv: ["sh", "-c", 'echo "$WORD"; cat >&2; exit 3'], tty: false });
    session.stdin.end("typed");
    const seen = await Promise.all([text(session.stdout), text(session.stderr), session.exited]);
    assert.deepEqual([process.pid, ...seen], [pid, "a b\n", "typed", { code: 3 }]);
    await process.signal("SIGUSR1");
    assert.deepEqual(await process.exited, { code: 7 });
    assert.equal(rig.output(), numbers(4000));
    await process.acknowledge();
  },

  async "a run lives through its engine's restart, with no line lost or repeated"(rig, { restart }) {
    const process = await (await rig.open()).run(
      rig.script('trap "seq 101 200; exit 9" USR1; seq 100; while :; do sleep 0.2; done'),
    );
    await waitFor(() => rig.output() === numbers(100));
    await restart();
    await process.signal("SIGUSR1");
    assert.deepEqual(await process.exited, { code: 9 });
    assert.equal(rig.output(), numbers(200));
    await process.acknowledge();
  },

  async "a run whose exit is not yet recorded gives its name to the next, and keeps that exit"(rig) {
    const [first, second] = [rig.script("exit 1"), rig.script("exit 2", { run: 1 })];
    const earlier = await rig.open();
    for (const run of [first, second]) await (await earlier.run(run)).exited;
    await earlier.close();
    const driver = await rig.open();
    const kept = await driver.recover(first, []);
    await driver.retain(new Set([first.id]));
    assert.deepEqual([await kept.exited, await driver.recover(second, [])], [{ code: 1 }, undefined]);
    await kept.acknowledge();
    await waitFor(async () => (await rig.containers()).length === 0);
  },

  async "a stranger's container with the task's name is left as it is"(rig) {
    const run = rig.script("true");
    const body = { Image: run.config.image.name, Cmd: ["true"] };
    const { Id } = await rig.call("POST", "/containers/create", { query: { name: rig.containerName }, body });
    await assert.rejects((await rig.open()).run(run), /a container that is not this agent's is called t-/);
    assert.deepEqual(await rig.containers(), [rig.containerName]);
    await rig.call("DELETE", `/containers/${Id}`);
  },

  async "a command that is not there is named, and leaves no container"(rig) {
    const run = rig.script("", { command: "no-such-command" });
    await assert.rejects(
      (await rig.open()).run(run),
      (error) => /no-such-command/.test(error.message) && error.name !== "PassingError",
    );
    assert.deepEqual(await rig.containers(), []);
  },

  async "an image is pulled, gives its stop signal, and is removed once unused; the host's own stays"(
    rig,
    { publish, registry },
  ) {
    const image = `${registry}/team/app:1`;
    await publish(image, { StopSignal: "SIGQUIT" });
    const driver = await rig.open({ gc: { images: true, imageDelayMs: 1 } });
    const own = rig.script("true", { run: 1 });
    for (const run of [own, rig.script("true", { image })]) {
      const process = await driver.run(run);
      assert.deepEqual([process.stopSignal, await process.exited], [run === own ? "SIGTERM" : "SIGQUIT", { code: 0 }]);
      await process.acknowledge();
    }
    const isThere = (name) => rig.call("GET", `/images/${name}/json`).then(Boolean, ({ status }) => status !== 404);
    await waitFor(async () => !(await isThere(image)));
    assert.deepEqual([await isThere(own.config.image.name), rig.notices[0]], [true, `Downloading image ${image}`]);
  },

  async "a missing image and a wrong password are final, and the right password works"(
    rig,
    { publish, registry, lockedRegistry, login },
  ) {
    const image = `${lockedRegistry}/private:1`;
    await publish(image, { login });
    const driver = await rig.open();
    const prepare = (config) => driver.prepare(rig.script("true", config), new AbortController().signal);
    await assert.rejects(prepare({ image: `${registry}/absent:1` }), {
      name: "UserError",
      message: /cannot pull .*absent:1: .*manifest unknown/,
    });
    const wrong = { image, auth: { ...login, password: "wrong-password" } };
    await assert.rejects(prepare(wrong), {
      name: "UserError",
      message: /^(?!.*wrong-password)cannot pull .*unauthorized/,
    });
    await prepare({ image, auth: login });
    await rig.call("DELETE", `/images/${image}`);
  },
};
