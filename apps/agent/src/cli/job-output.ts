import { errnoOf } from "@cgwarden/core/util";
import { reportFailure } from "./shared/failure.ts";
import { printJobOutput } from "./shared/job-file.ts";

/** `job run --output FILE` with no other flags. Going round the flag parser saves a fifth of its time. */
export async function printPlainJobOutput(path: string): Promise<void> {
  process.stdout.on("error", (error) => {
    if (errnoOf(error) !== "EPIPE") throw error;
  });
  await printJobOutput(path).catch((error) => {
    process.exitCode = reportFailure(error);
  });
}
