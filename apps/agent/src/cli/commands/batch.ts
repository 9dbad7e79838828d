import type { Command } from "commander";
import { DETACH, JOB_ID, waitOption, wholeNumber } from "../client-options.ts";
import { collect } from "../shared/options.ts";
import { groupNamed, remoteCommand } from "./groups.ts";

const batch = (): Promise<typeof import("../remote/batch.ts")> => import("../remote/batch.ts");
const actions = (): Promise<typeof import("../remote/actions.ts")> => import("../remote/actions.ts");

export function addBatchCommands(program: Command): void {
  const job = groupNamed(program, "job");
  remoteCommand(
    job,
    "dispatch",
    "Start a child of a parameterized job",
    "cgwarden job dispatch --meta size=64 resize cat.png",
  )
    .argument("<job>", JOB_ID)
    .argument("[payload]", "a file of at most 16 KiB, or - for standard input")
    .option("--meta <key=value>", "set one of the job's meta keys; may be repeated", collect)
    .option("--idempotency-token <token>", "start nothing if a child already has this token")
    .option("--id-prefix-template <text>", "put this in the child's ID")
    .option("--priority <priority>", "the child's priority (default: the job's)", wholeNumber)
    .option("--detach", DETACH)
    .addOption(waitOption("json"))
    .option("--json", "print the answer as JSON, and return at once")
    .action(async (id, payload, options) => (await batch()).dispatchJob(id, payload, options));

  const periodic = groupNamed(job, "periodic", "Launch a periodic job");
  remoteCommand(periodic, "force", "Launch a periodic job now", "cgwarden job periodic force nightly")
    .argument("<job>", JOB_ID)
    .option("--detach", DETACH)
    .addOption(waitOption("json"))
    .option("--json", "print the answer as JSON, and return at once")
    .action(async (id, options) => (await batch()).forceLaunch(id, options));

  for (const parent of [program, job]) {
    remoteCommand(parent, "action", "Run one of a job's actions, or list them", "cgwarden action --job web flush-cache")
      .argument("[action]", "its name; with none, the job's actions are listed")
      .requiredOption("--job <job>", JOB_ID)
      .option("--group <group>", "needed when several groups have the action")
      .option("--task <task>", "needed when several tasks have the action")
      .option("--alloc <allocation>", "where to run it (default: a running one of the newest version)")
      .option("-t, --tty", "give it a terminal (default: if this has one)")
      .option("--no-tty", "give it none")
      .option("-i, --stdin", "pass standard input on (the default)")
      .option("--no-stdin", "pass no input")
      .option("--json", "print the list as JSON")
      .action(async (name, options) => {
        if (name === undefined) return (await actions()).listActions(options);
        process.exitCode = await (await actions()).runAction(name, options);
      });
  }
}
