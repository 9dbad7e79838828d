// The keeper's program: `keeper.js DIRECTORY [--stay]`. It is the parent of all tasks, so it imports little.
import { writeSync } from "node:fs";
import { sendDatagram } from "@cgwarden/linux";
import { Entrance } from "./entrance.ts";
import { FileJournal } from "./file-journal.ts";
import { LocalHost } from "./host/local-host.ts";
import { openKeeperDirectory } from "./paths.ts";
import { KeeperServer } from "./server.ts";

/** Also how long a new keeper waits for the agent that started it. */
const IDLE_CHECK_MS = 10_000;

async function serve(path: string, stay: boolean): Promise<void> {
  const directory = openKeeperDirectory(path);
  const entrance = new Entrance(directory, (socket) => server.accept(socket));
  process.title = "cgwarden-keeper";
  process.chdir("/");
  const host = new LocalHost(new FileJournal(directory.path));

  const leaveIfIdle = (): void => {
    if (!stay && !server.hasAgent && host.isIdle) process.exit(0);
  };
  const server: KeeperServer = new KeeperServer(host, {
    onAgentGone: leaveIfIdle,
    onRequest: () => entrance.reopenIfRemoved() && host.recordAgain(),
  });
  if (!stay) setInterval(leaveIfIdle, IDLE_CHECK_MS);

  await entrance.open();
  if (process.env.NOTIFY_SOCKET) sendDatagram(process.env.NOTIFY_SOCKET, "READY=1");
  writeSync(1, `cgwarden keeper: listening in ${directory.path}\n`);
}

try {
  const [path, flag] = process.argv.slice(2);
  if (path === undefined) throw new Error("usage: keeper.js DIRECTORY [--stay]");
  // A terminal that hangs up must not take the exit statuses of all tasks with it. SIGUSR1 would open Node's debugger.
  for (const signal of ["SIGHUP", "SIGUSR1"]) process.on(signal, () => {});
  process.umask(0o022);
  await serve(path, flag === "--stay");
} catch (error) {
  writeSync(2, `cgwarden keeper: ${(error as Error).message}\n`);
  process.exit(2);
}
