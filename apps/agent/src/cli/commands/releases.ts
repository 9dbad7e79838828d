import { type Command, InvalidArgumentError } from "commander";
import {
  DETACH,
  JOB_FILE,
  JOB_ID,
  type Subcommand,
  subcommandsOf,
  wholeNumber,
  withViewOptions,
} from "../client-options.ts";
import { collect, withVariableOptions } from "../shared/options.ts";

const DEPLOYMENT = "a deployment's ID, or the start of it";
const PROMOTE_GROUP = "only this group; may be repeated";
const versions = (): Promise<typeof import("../remote/job-versions.ts")> => import("../remote/job-versions.ts");
const deployments = (): Promise<typeof import("../remote/deployments.ts")> => import("../remote/deployments.ts");
const steering = (): Promise<typeof import("../remote/steering.ts")> => import("../remote/steering.ts");
const scaling = (): Promise<typeof import("../remote/scaling.ts")> => import("../remote/scaling.ts");

/** The subcommands of `job` that take it from one version to another. */
export function addVersionCommands(subcommand: Subcommand): void {
  withVariableOptions(
    subcommand(
      "plan",
      "Show what running a job file would do; exits 1 if allocations would start or stop, and 255 on an error",
      "cgwarden job plan web.nomad.hcl",
    ),
  )
    .argument("<file>", JOB_FILE)
    .option("--json", "print the plan as JSON")
    .action(async (file, options) => {
      process.exitCode = await (await import("../remote/job-plan.ts")).planJob(file, options);
    });

  subcommand("history", "List a job's versions", "cgwarden job history -p web")
    .argument("<job>", JOB_ID)
    .option("-p, --diff", "show what each version changed")
    .option("--version <number>", "only this version", wholeNumber)
    .option("--json", "print JSON")
    .action(async (id, options) => (await versions()).showHistory(id, options));

  subcommand("inspect", "Print a job as the agent has it", "cgwarden job inspect --hcl --version 2 web")
    .argument("<job>", JOB_ID)
    .option("--version <number>", "an earlier version", wholeNumber)
    .option("--hcl", "the file that was submitted")
    .option("--json", 'the job alone, not under "Job"')
    .action(async (id, options) => (await versions()).inspectJob(id, options));

  subcommand("revert", "Run an earlier version of a job again", "cgwarden job revert web 3")
    .argument("<job>", JOB_ID)
    .argument("<version>", "as job history shows it", wholeNumber)
    .option("--detach", DETACH)
    .action(async (id, version, options) => (await versions()).revertJob(id, version, options));

  subcommand("promote", "Promote the canaries of a job's latest deployment", "cgwarden job promote web")
    .argument("<job>", JOB_ID)
    .option("--group <name>", PROMOTE_GROUP, collect)
    .option("--detach", DETACH)
    .action(async (id, options) => (await steering()).promote(id, { ...options, job: true }));

  withViewOptions(subcommand("deployments", "List a job's deployments", "cgwarden job deployments web"))
    .argument("<job>", JOB_ID)
    .action(async (id, options) => (await deployments()).listDeployments(id, options));

  subcommand("restart", "Restart a job's allocations, a batch at a time", "cgwarden job restart --batch-size 50% web")
    .argument("<job>", JOB_ID)
    .option("--batch-size <count>", "how many at once, or a percentage", batchSize, "1")
    .option("--batch-wait <duration>", "the pause between batches")
    .option("--group <name>", "only this group; may be repeated", collect)
    .option("--task <name>", "only this task; may be repeated", collect)
    .option("--all-tasks", "run finished lifecycle tasks again too")
    .option("--reschedule", "replace each allocation with a new one")
    .option("--no-shutdown-delay", "with --reschedule, skip the job's shutdown_delay")
    .option("--yes", "accepted for scripts written for Nomad; nothing is asked")
    .action(async (id, options) => (await import("../remote/job-restart.ts")).restartJob(id, options));

  subcommand("eval", "Plan a job again", "cgwarden job eval --force-reschedule web")
    .argument("<job>", JOB_ID)
    .option("--force-reschedule", "replace failed allocations now, whatever their delay")
    .option("--detach", DETACH)
    .action(async (id, options) => (await versions()).evaluateJob(id, options));

  withViewOptions(
    subcommand("scaling-events", "List the times that a job was scaled", "cgwarden job scaling-events web"),
  )
    .argument("<job>", JOB_ID)
    .action(async (id, options) => (await scaling()).showScalingEvents(id, options));
}

export function addDeploymentCommands(program: Command): void {
  const subcommand = subcommandsOf(program.command("deployment").description("Inspect and steer the rollouts of jobs"));
  const onOne = (name: string, description: string, flags = ""): Command =>
    subcommand(
      name,
      description,
      `cgwarden deployment ${name} ${flags}5f3a`,
      `cgwarden deployment ${name} ${flags}--job web`,
    )
      .argument("<deployment>", DEPLOYMENT)
      .option("--job", "the argument is a job: take its latest deployment");

  withViewOptions(subcommand("list", "List the deployments", "cgwarden deployment list")).action(async (options) =>
    (await deployments()).listDeployments(undefined, options),
  );
  withViewOptions(onOne("status", "Show a deployment and its allocations"))
    .option("--monitor", "first follow it until it ends, or waits for a promotion")
    .action(async (id, options) => (await deployments()).showDeployment(id, options));
  onOne("promote", "Promote a deployment's canaries")
    .option("--group <name>", PROMOTE_GROUP, collect)
    .option("--detach", DETACH)
    .action(async (id, options) => (await steering()).promote(id, options));
  onOne("fail", "Give a deployment up, and go back to the stable version if auto_revert is set")
    .option("--detach", DETACH)
    .action(async (id, options) => (await steering()).fail(id, options));
  onOne("pause", "Hold a deployment where it is").action(async (id, options) => (await steering()).pause(id, options));
  onOne("resume", "Carry on with a paused deployment")
    .option("--detach", DETACH)
    .action(async (id, options) => (await steering()).resume(id, options));
  onOne("health", 'Judge allocations, as health_check = "manual" needs', "--healthy 9c1e ")
    .option("--healthy <allocation>", "its ID, or the start of it; may be repeated", collect)
    .option("--unhealthy <allocation>", "likewise; this fails the deployment", collect)
    .action(async (id, options) => (await steering()).setHealth(id, options));

  const policy = subcommandsOf(
    program
      .command("scaling")
      .description("Inspect jobs' scaling blocks")
      .command("policy")
      .description("The bounds of each group's count"),
  );
  withViewOptions(policy("list", "List the scaling policies", "cgwarden scaling policy list --job web"))
    .option("--job <id>", "only this job's")
    .action(async (options) => (await scaling()).listPolicies(options));
  withViewOptions(policy("info", "Show a scaling policy", "cgwarden scaling policy info 5f3a"))
    .argument("<policy>", "a policy's ID, or the start of it")
    .action(async (id, options) => (await scaling()).showPolicy(id, options));
}

function batchSize(text: string): string {
  if (!/^[1-9]\d{0,8}%?$/.test(text)) throw new InvalidArgumentError("It must be a count or a percentage, above 0.");
  return text;
}
