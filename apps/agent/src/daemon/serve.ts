import { sendDatagram } from "@cgwarden/linux";
import { tasksOpenFiles } from "../keeper/host/open-files.ts";
import { createLog, type Log } from "../util/log.ts";
import { type Daemon, startAgent } from "./agent.ts";
import { reload } from "./reload.ts";
import { type AgentFlags, readSettings } from "./settings.ts";

/** Runs the agent as this process, until a signal ends it. */
export async function serve(flags: AgentFlags): Promise<void> {
  const { config, warnings } = readSettings(flags);
  const log = createLog(config, writeLine);
  // Before systemd's variables go, and while the parent is still there.
  tasksOpenFiles();
  const notify = takeNotifySocket(log);
  for (const warning of warnings) log.warn(warning);
  // A log that cannot be written, for a full disk or a reader that left, must not end the agent.
  for (const stream of [process.stdout, process.stderr]) stream.removeAllListeners("error").on("error", () => {});

  let agent: Daemon | undefined;
  // Not loaded on demand: an upgrade may have replaced the files by then.
  const onHangUp = (): void => reload(config, flags, log);
  const signalled = new Promise<string>((resolve) => {
    let seen = false;
    const onSignal = (signal: string): void => {
      if (seen) agent?.hurry();
      seen = true;
      resolve(signal);
    };
    process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
    // With --dev, it means that the terminal has closed.
    process.on("SIGHUP", flags.dev ? onSignal : onHangUp);
  });
  agent = await startAgent(config, flags, log);
  notify("READY=1");
  const signal = await signalled;
  notify("STOPPING=1");
  log.info(flags.dev ? "stopping all tasks; signal again to kill them" : "exiting; tasks run on", { signal });
  await agent.close();
  log.info("agent stopped");
}

function writeLine(line: string): void {
  try {
    process.stdout.write(line);
  } catch {
    // A file's stream throws on some Node versions. There is nowhere left to report that.
  }
}

/** Takes systemd's variables out of the environment, which the keeper and the tasks inherit. */
function takeNotifySocket(log: Log): (message: string) => void {
  const socket = process.env.NOTIFY_SOCKET;
  for (const name of ["NOTIFY_SOCKET", "INVOCATION_ID", "JOURNAL_STREAM", "SYSTEMD_EXEC_PID"]) delete process.env[name];
  return (message) => {
    try {
      if (socket) sendDatagram(socket, message);
    } catch (error) {
      log.warn("could not notify the service manager", { socket, error });
    }
  };
}
