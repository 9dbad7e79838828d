import { UsageError } from "../programs.ts";

/** Runs a tool's main function: exits with what it returns, or 2 for a mistake. An interrupt takes the guests along. */
export async function command(main: () => Promise<number>): Promise<void> {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(130));
  try {
    process.exitCode = await main();
  } catch (error) {
    const isMistake =
      error instanceof UsageError || (error as NodeJS.ErrnoException).code?.startsWith("ERR_PARSE_ARGS");
    console.error(isMistake ? (error as Error).message : error);
    process.exit(2);
  }
}
