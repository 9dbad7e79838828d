import { errnoOf } from "@cgwarden/core/util";
import { CommanderError } from "commander";
import { normalizeFlags } from "./nomad-flags.ts";
import { buildProgram } from "./program.ts";
import { EXIT_BAD_INPUT, reportFailure } from "./shared/failure.ts";

export async function main(words: readonly string[]): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) stream.on("error", onOutputError);
  const program = buildProgram();
  try {
    await program.parseAsync(normalizeFlags(program, words), { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT_BAD_INPUT;
    else process.exitCode = reportFailure(error);
  }
}

/** The reader has gone, as `head` does. A command with tasks to stop listens for SIGPIPE; any other just ends. */
function onOutputError(error: Error): void {
  if (errnoOf(error) !== "EPIPE" && errnoOf(error) !== "EIO") throw error;
  if (!process.emit("SIGPIPE", "SIGPIPE")) process.exit();
}
