import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { sendLogs } from "./logs.ts";
import { collector } from "./output.test-support.ts";

const WHOLE = { task: "web", type: "stdout", origin: "start", offset: 0, follow: false, plain: true };
let running: { directory: string; allocation: object; state: { ClientStatus: string; TaskStates: object } };
const file = (name) => join(running.directory, "alloc/logs", typeof name === "number" ? `web.stdout.${name}` : name);

beforeEach(() => {
  const Tasks = ["web", "a/b", "mute"].map((Name) => ({ Name, LogConfig: { Disabled: Name === "mute" } }));
  running = {
    directory: fs.mkdtempSync(join(tmpdir(), "logs-")),
    allocation: { TaskGroup: "g", Job: { TaskGroups: [{ Name: "g", Tasks }] } },
    state: { ClientStatus: "running", TaskStates: {} },
  };
  fs.mkdirSync(file(""), { recursive: true });
});
afterEach(() => fs.rmSync(running.directory, { recursive: true }));

async function read(request = {}) {
  const output = collector();
  await sendLogs(running, { ...WHOLE, ...request }, output);
  return output.text();
}

test("offsets and line counts give the same text however rotation has cut it", async () => {
  const piece = fc.string({ unit: fc.constantFrom("a", "b", "\n"), maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(
      fc.array(piece, { minLength: 4, maxLength: 4 }),
      fc.integer({ min: 1, max: 30 }),
      async (pieces, count) => {
        for (const [place, text] of pieces.entries()) fs.writeFileSync(file(8 + place), text);
        const whole = pieces.join("");
        const lines = whole.match(/[^\n]*\n|[^\n]+/g) ?? [];
        expect(await read({ offset: count })).toBe(whole.slice(count));
        expect(await read({ origin: "end", offset: count })).toBe(whole.slice(-count));
        expect(await read({ lines: count % 5 })).toBe(count % 5 ? lines.slice(-(count % 5)).join("") : "");
      },
    ),
    { seed: 2, numRuns: 30 },
  );
});

test("a follower misses no byte across rotation, and ends with the task when asked to", async () => {
  const output = collector();
  const sending = sendLogs(running, { ...WHOLE, follow: true, untilDead: true }, output);
  await vi.waitUntil(() => output.payloads.length > 0, 20_000);
  let written = "";
  for (let line = 0; line < 60; line++) {
    written += `${line}\n`;
    fs.appendFileSync(file(Math.floor(line / 7)), `${line}\n`);
    if (line % 5 === 0) await sleep(5);
  }
  running.state.TaskStates = { web: { State: "dead" } };
  await sending;
  expect(output.text()).toBe(written);
});

test("a quiet log sends heartbeats until its reader has gone", async () => {
  const output = collector();
  const sending = sendLogs(running, { ...WHOLE, follow: true, plain: false }, output);
  await vi.waitUntil(() => output.text() === "{}{}", 20_000);
  output.abort();
  await sending;
});

test("nothing more is read while the reader has no room", async () => {
  fs.writeFileSync(file(0), Buffer.alloc(1_000_000, "x"));
  let makeRoom = () => {};
  const output = collector(new Promise((resolve) => (makeRoom = resolve)));
  const sending = sendLogs(running, WHOLE, output);
  await vi.waitUntil(() => output.payloads.length > 0, 20_000);
  await sleep(50);
  expect(output.payloads).toHaveLength(1);
  makeRoom();
  await sending;
  expect(output.text()).toHaveLength(1_000_000);
});

test("a task's name is never a path, and a log that is a symlink out is refused", async () => {
  fs.writeFileSync(file("a%2fb.stdout.0"), "escaped");
  expect(await read({ task: "a/b" })).toBe("escaped");
  fs.symlinkSync("/etc/hostname", file(0));
  await expect(read()).rejects.toMatchObject({ status: 403 });
});

test("an unknown task, an unknown type and disabled logs are refused by name", async () => {
  await expect(read({ task: "wbe" })).rejects.toThrow('Unknown task name "wbe"; the allocation has: web, a/b, mute');
  await expect(read({ type: "../x" })).rejects.toThrow("stdout");
  await expect(read({ task: "mute" })).rejects.toThrow("logs disabled");
});
