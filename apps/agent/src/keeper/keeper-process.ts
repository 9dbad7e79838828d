import { spawn } from "node:child_process";
import { closeSync, existsSync, openSync, readFileSync } from "node:fs";
import { addressOf, syscall } from "@cgwarden/linux";
import { ownProgram } from "../util/own-program.ts";
import { OPEN_FILES_VARIABLE, tasksOpenFiles } from "./host/open-files.ts";

/** The keeper allocates little and computes less, so a small heap and no optimising compiler cost it no speed. */
const SMALL_FOOTPRINT = ["--max-semi-space-size=1", "--no-opt", "--v8-pool-size=1"];
const NO_MIDDLE_TIER = Number.parseInt(process.versions.node, 10) >= 22 ? ["--no-maglev"] : [];
const F_SETFD = 2;

function keeperArguments(directory: string): string[] {
  const program = ownProgram(new URL("keeper.js", import.meta.url), new URL("main.ts", import.meta.url));
  return [...SMALL_FOOTPRINT, ...NO_MIDDLE_TIER, ...program, directory];
}

/** Starts a keeper that outlives this process, and resolves once it listens. It exits when it has nothing to keep. */
export function spawnKeeper(directory: string): Promise<void> {
  const logPath = `${directory}/keeper.log`;
  const log = openSync(logPath, "a", 0o600);
  const { PATH, TMPDIR, LD_LIBRARY_PATH } = process.env;
  return new Promise<void>((resolve, reject) => {
    const keeper = spawn(process.execPath, keeperArguments(directory), {
      detached: true,
      env: { PATH, TMPDIR, LD_LIBRARY_PATH, [OPEN_FILES_VARIABLE]: `${tasksOpenFiles().soft}` },
      stdio: ["ignore", "pipe", log],
    });
    keeper.on("error", reject);
    keeper.on("exit", (code, signal) => {
      const lastWords = existsSync(logPath) ? readFileSync(logPath, "utf8").trimEnd().split("\n").at(-1) : "";
      reject(new Error(`the keeper ended with ${signal ?? `status ${code}`}: ${lastWords} (see ${logPath})`));
    });
    keeper.stdout?.once("data", () => {
      keeper.stdout?.destroy();
      keeper.unref();
      resolve();
    });
  }).finally(() => closeSync(log));
}

/** Turns this process into a keeper that stays when idle. The pid is kept for systemd, and the CLI's memory is not. */
export function becomeKeeper(directory: string): never {
  const strings: Buffer[] = [];
  const vector = (items: readonly string[]): Uint8Array => {
    const addresses = items.map((item) => addressOf(strings[strings.push(Buffer.from(`${item}\0`)) - 1] as Buffer));
    return new Uint8Array(BigUint64Array.from([...addresses, 0n]).buffer);
  };
  // Node marks its standard streams close-on-exec.
  for (const descriptor of [0, 1, 2]) syscall("fcntl", descriptor, F_SETFD, 0);
  const argv = vector([process.execPath, ...keeperArguments(directory), "--stay"]);
  syscall("execve", process.execPath, argv, vector(Object.entries(process.env).map((pair) => pair.join("="))));
  throw new Error(`execve of ${strings[0]} returned`);
}
