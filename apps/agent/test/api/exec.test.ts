import { once } from "node:events";
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { WebSocket } from "ws";
import { eventually, startTestAgent } from "./harness.ts";

async function exec(argv, tty = false) {
  const { url, token, runScript } = await startTestAgent();
  const id = await runScript("j", "exec sleep 60");
  const query = new URLSearchParams({ command: JSON.stringify(argv), task: "main", tty });
  const socket = new WebSocket(`${url}/v1/client/allocation/${id}/exec?${query}`, {
    headers: { "X-Nomad-Token": token },
  });
  const frames = [];
  socket.on("message", (message) => frames.push(JSON.parse(message)));
  const closed = once(socket, "close").then(([code, reason]) => ({ code, reason: String(reason) }));
  await once(socket, "open");
  return {
    socket,
    frames,
    closed,
    send: (frame) => socket.send(JSON.stringify(frame)),
    output: (name = "stdout") => frames.map((frame) => atob(frame[name]?.data ?? "")).join(""),
  };
}

test("input, both outputs and the exit code cross the socket in order", async () => {
  const { send, closed, output, frames } = await exec(["sh", "-c", "cat; echo $NOMAD_TASK_NAME >&2; exit 3"]);
  const pieces = Array.from({ length: 100 }, (_, count) => `${count}\xff`.repeat(5000));
  for (const piece of pieces) send({ stdin: { data: btoa(piece) } });
  send({});
  send({ stdin: { close: true } });
  expect((await closed).code).toBe(1000);
  expect(output() === pieces.join("")).toBe(true);
  expect(output("stderr")).toBe("main\n");
  expect(frames.at(-1)).toEqual({ exited: true, result: { exit_code: 3 } });
});

test("a terminal has the caller's size", async () => {
  const { send, closed, output, frames } = await exec(["sh", "-c", "read line; stty size"], true);
  send({ tty_size: { height: 31, width: 97 } });
  send({ stdin: { data: btoa("\n") } });
  await closed;
  expect(output()).toContain("31 97\r\n");
  expect(frames.at(-1)).toEqual({ exited: true, result: {} });
});

test("a command that cannot start closes the socket with the reason, however long its name", async () => {
  const { closed, output } = await exec([`no-such-program-${"é".repeat(100)}`]);
  expect(await closed).toEqual({ code: 1011, reason: expect.stringContaining("no-such-program") });
  expect(output("stderr")).toContain("not found");
});

test("a command ends although a child of it keeps the output open", async () => {
  const { closed, output } = await exec(["sh", "-c", "sleep 100 & echo $!"]);
  expect((await closed).code).toBe(1000);
  process.kill(Number(/^\d+/.exec(output())[0]));
});

test.each([
  ["vanishes", (socket) => socket.terminate()],
  ["sends a frame that is not JSON", (socket) => socket.send("{")],
  ["sends a frame of the wrong shape", (socket) => socket.send('{"stdin":{"data":7}}')],
  ["sends an oversized frame", (socket) => socket.send(Buffer.alloc(2 ** 21))],
])("the command is killed when its caller %s", async (_, misbehave) => {
  const { socket, output, closed } = await exec(["sh", "-c", "echo $$; exec sleep 100"]);
  await eventually(() => expect(output()).toMatch(/^\d+\n/));
  misbehave(socket);
  await closed;
  await eventually(() => expect(existsSync(`/proc/${output().trim()}`)).toBe(false));
});
