// The keeper's program: `keeper.js DIRECTORY [--stay]`. It is the parent of all tasks, so it imports little.
import { rmSync, writeSync } from "node:fs";
import { createServer } from "node:net";
import { sendDatagram, tryLock } from "@cgwarden/linux";
import { FileJournal } from "./file-journal.ts";
import { LocalHost } from "./host/local-host.ts";
import { openKeeperDirectory } from "./paths.ts";
import { KeeperServer } from "./server.ts";

/** Also how long a new keeper waits for the agent that started it. */
const IDLE_CHECK_MS = 10_000;

function serve(path: string, stay: boolean): void {
  const directory = openKeeperDirectory(path);
  if (tryLock(directory.path, "exclusive") === undefined) throw new Error(`another keeper is running on ${path}`);
  process.title = "cgwarden-keeper";
  process.chdir("/");
  const host = new LocalHost(new FileJournal(directory.path));

  const leaveIfIdle = (): void => {
    if (!stay && !server.hasAgent && host.isIdle) process.exit(0);
  };
  const server = new KeeperServer(host, leaveIfIdle);
  if (!stay) setInterval(leaveIfIdle, IDLE_CHECK_MS);

  rmSync(directory.socket, { force: true });
  const listener = createServer((socket) => server.accept(socket));
  listener.listen(directory.socket, () => {
    // Running out of descriptors fails one connection, and must not end the parent of all tasks.
    listener.on("error", (error) => console.error(`cgwarden keeper: ${error.message}`));
    if (process.env.NOTIFY_SOCKET) sendDatagram(process.env.NOTIFY_SOCKET, "READY=1");
    writeSync(1, `cgwarden keeper: listening in ${directory.path}\n`);
  });
}

try {
  const [path, flag] = process.argv.slice(2);
  if (path === undefined) throw new Error("usage: keeper.js DIRECTORY [--stay]");
  // A terminal that hangs up must not take the exit statuses of all tasks with it.
  process.on("SIGHUP", () => {});
  serve(path, flag === "--stay");
} catch (error) {
  writeSync(2, `cgwarden keeper: ${(error as Error).message}\n`);
  process.exit(2);
}
