import { acceptJob } from "@cgwarden/jobspec";
import type { CgroupOptions } from "../../config/agent-config.ts";
import { LocalHost } from "../../keeper/host/local-host.ts";
import { openEnforcement } from "../../node/enforcement.ts";
import { JOB_FEATURES } from "../../node/features.ts";
import { Listeners } from "../../util/listeners.ts";
import { EXIT_FAILED } from "../shared/failure.ts";
import { readJobFile } from "../shared/job-file.ts";
import type { VariableOptions } from "../shared/options.ts";
import { followJob } from "./follow-job.ts";
import { startForegroundNode } from "./foreground-node.ts";
import { clearLeftovers, makeRunFolder } from "./leftovers.ts";
import { printActivity, type TaskOutput } from "./print-activity.ts";
import { jsonPrinter, textPrinter } from "./printers.ts";
import { summarize } from "./summary.ts";

export interface RunOptions extends VariableOptions, CgroupOptions {
  readonly json?: boolean;
}

/** `cgwarden run`. Returns the exit status. */
export async function runJob(file: string, options: RunOptions): Promise<number> {
  const { parsed } = await readJobFile(file, { vars: options.var ?? [], varFiles: options.varFile ?? [] });
  const job = acceptJob(parsed, { features: JOB_FEATURES });
  const printer = options.json ? jsonPrinter : textPrinter;
  const { cgroups, bestEffort = false, cgroupParent: parent } = options;
  const enforcement = await openEnforcement({ cgroups, bestEffort, parent });
  for (const report of await clearLeftovers(enforcement.cgroups)) printer.warning(report);

  const folder = makeRunFolder();
  const host = new LocalHost();
  let closeNode: (() => Promise<void>) | undefined;
  try {
    const output: TaskOutput = new Listeners();
    host.onOutput(({ id }, stream, bytes) => output.notify(id, stream, bytes));
    const parts = {
      enforcement,
      host,
      directory: folder.path,
      warn: printer.warning,
      onOutput: output.notify.bind(output),
    };
    const { scheduler, runner, close } = await startForegroundNode(job, parts);
    closeNode = close;
    printActivity(runner, output, printer);
    const outcome = await followJob(job, scheduler, runner, printer);
    printer.summary(job.ID, outcome, await summarize(runner.list()));
    // A service has no end but a stop. A batch job that was stopped has not done its work.
    const isService = job.Type === "service" || job.Type === "system";
    return outcome === "complete" || (outcome === "stopped" && isService) ? 0 : EXIT_FAILED;
  } finally {
    await closeNode?.();
    await host.close();
    await enforcement.cgroups?.close();
    await folder.remove();
  }
}
