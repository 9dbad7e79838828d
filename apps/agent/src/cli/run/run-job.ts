import { admitJob, type JobFeatures } from "@cgwarden/jobspec";
import type { CgroupOptions } from "../../config/agent-config.ts";
import { LocalHost } from "../../keeper/host/local-host.ts";
import { messageOf } from "../../model/errors.ts";
import { openEnforcement } from "../../node/enforcement.ts";
import { JOB_FEATURES } from "../../node/features.ts";
import { takeBackCores } from "../../node/returning-cores.ts";
import { Listeners } from "../../util/listeners.ts";
import { EXIT_FAILED } from "../shared/failure.ts";
import { readJobFile } from "../shared/job-file.ts";
import type { VariableOptions } from "../shared/options.ts";
import { printingBacklog } from "./backlog.ts";
import { followJob } from "./follow-job.ts";
import { type ForegroundParts, startForegroundNode } from "./foreground-node.ts";
import { clearLeftovers, makeRunFolder } from "./leftovers.ts";
import { printActivity, type TaskOutput } from "./print-activity.ts";
import { jsonPrinter, textPrinter } from "./printers.ts";
import { summarize } from "./summary.ts";

export interface RunOptions extends VariableOptions, CgroupOptions {
  readonly json?: boolean;
  readonly config?: readonly string[];
  readonly nomadVar?: readonly string[];
}

/** Only an agent launches children and runs actions. */
const AGENT_BLOCKS = ["job.periodic", "job.parameterized", "task.dispatch_payload", "task.action"];

function foregroundFeatures(): JobFeatures {
  return { ...JOB_FEATURES, blocks: JOB_FEATURES.blocks.filter((block) => !AGENT_BLOCKS.includes(block)) };
}

/** `cgwarden run`. Returns the exit status. */
export async function runJob(file: string, options: RunOptions): Promise<number> {
  const { parsed } = await readJobFile(file, { vars: options.var ?? [], varFiles: options.varFile ?? [] });
  const job = await admitJob(parsed, { features: foregroundFeatures() });
  const printer = options.json ? jsonPrinter : textPrinter;
  const given =
    options.config && (await import("./given-config.ts")).readGivenSettings(options.config, printer.warning);
  const { cgroups, bestEffort = false, cgroupParent: parent } = options;
  const enforcement = await openEnforcement({ cgroups, bestEffort, parent, mayAskSystemd: true });
  for (const report of await clearLeftovers(enforcement.cgroups)) printer.warning(report);
  if (enforcement.cgroups) {
    await takeBackCores(enforcement.cgroups).catch((error: unknown) =>
      printer.warning(`cannot check for CPUs that are online again: ${messageOf(error)}`),
    );
  }

  const folder = makeRunFolder();
  const host = new LocalHost();
  let closeNode: (() => Promise<void>) | undefined;
  try {
    const output: TaskOutput = new Listeners();
    const onOutput: ForegroundParts["onOutput"] = (...chunk) => {
      output.notify(...chunk);
      return printingBacklog();
    };
    host.onOutput(({ id }, stream, bytes) => onOutput(id, stream, bytes));
    const parts = { enforcement, host, directory: folder.path, warn: printer.warning, onOutput, given };
    const { scheduler, runner, variables, close } = await startForegroundNode(job, parts);
    closeNode = close;
    if (options.nomadVar)
      await (await import("./variables.ts")).setVariables(variables, job.Namespace, options.nomadVar);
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
    await folder
      .remove()
      .catch((error: unknown) => printer.warning(`cannot remove ${folder.path}: ${messageOf(error)}`));
  }
}
