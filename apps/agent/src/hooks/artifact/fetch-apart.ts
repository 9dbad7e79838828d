import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { text } from "node:stream/consumers";
import { systemClock } from "@cgwarden/core";
import { PassingError } from "../../model/errors.ts";
import { formatDuration } from "../../model/units.ts";
import { ownProgram } from "../../util/own-program.ts";
import { createQueue, unlessAborted, waitUpTo } from "../../util/waiting.ts";
import { type Order, type Outcome, timerMs } from "./order.ts";

const HEAP_MB = 1024;
const UNPACKING_MS = 30 * 60_000;
const PASSED = ["PATH", "HOME", ...["http_proxy", "https_proxy"].flatMap((name) => [name, name.toUpperCase()])];
const CA_BUNDLES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"];

/** A burst starts a few children at a time. A slow one gives up its place, so that it holds up no other task. */
const inTurn = createQueue(4);
const LONGEST_TURN_MS = 2000;

/** Has a process of its own carry out `order` in `workFolder`. Nothing of that process is left when this settles. */
export async function fetchApart(order: Order, workFolder: string, signal: AbortSignal): Promise<void> {
  let work: Promise<void> | undefined;
  const turn = inTurn(async () => {
    if (signal.aborted) return;
    work = runChild(order, workFolder, signal);
    await waitUpTo(systemClock, LONGEST_TURN_MS, work);
  });
  await unlessAborted(turn, signal).finally(() => work);
}

async function runChild(order: Order, cwd: string, signal: AbortSignal): Promise<void> {
  const built = new URL("fetch-artifact.js", import.meta.url);
  const argv = [`--max-old-space-size=${HEAP_MB}`, ...ownProgram(built, new URL("child/main.ts", import.meta.url))];
  const child = spawn(process.execPath, argv, { cwd, env: environment(order), detached: true });
  const { httpTimeoutMs, gitTimeoutMs } = order.limits;
  const limitMs = timerMs(timerMs(order.source.protocol === "git" ? gitTimeoutMs : httpTimeoutMs) + UNPACKING_MS);
  let isLate = false;
  const kill = (): void => {
    if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
  };
  const timer = setTimeout(() => {
    isLate = true;
    kill();
  }, limitMs);
  signal.addEventListener("abort", kill);
  try {
    // The pipe stays open: its end tells the child that the agent has gone.
    child.stdin.on("error", () => {}).write(`${JSON.stringify(order)}\n`);
    const [answer, complaint] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    signal.throwIfAborted();
    if (isLate) throw new PassingError(`it was not fetched and unpacked within ${formatDuration(limitMs)}`);
    const cause = /^.*error.*/im.exec(complaint)?.[0] ?? child.signalCode ?? child.exitCode;
    const { problem }: Outcome = answer ? JSON.parse(answer) : { problem: `its process ended early: ${cause}` };
    if (problem !== undefined) throw new PassingError(problem);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", kill);
  }
}

function environment({ limits }: Order): NodeJS.ProcessEnv {
  const { env } = process;
  const direct = env.no_proxy || env.NO_PROXY;
  return {
    // Left to itself, Node trusts only the authorities that it was built with.
    NODE_EXTRA_CA_CERTS: env.NODE_EXTRA_CA_CERTS || env.SSL_CERT_FILE || CA_BUNDLES.find((path) => existsSync(path)),
    ...Object.fromEntries([...PASSED, ...limits.passedEnv].map((name) => [name, env[name]])),
    no_proxy: direct === "*" ? direct : [direct, "localhost,127.0.0.1,[::1]"].filter(Boolean).join(","),
  };
}
