// Random jobs, and what each task is owed, worked out apart from the runner's own code.
import { acceptJob, type Job, parseJob, type Task } from "@cgwarden/jobspec";
import { JOB_FEATURES } from "../../src/node/features.ts";
import type { Dice } from "./dice.ts";

const MIB = 2 ** 20;
export const CRON_JOB = "cron";
export const PERIOD_MS = 20_000;

export interface TaskSketch {
  readonly name: string;
  readonly driver: string;
  /** As the fake keeper reads it. */
  readonly command: string;
  readonly cores: number;
  readonly cpu: number;
  readonly memory: number;
  readonly memoryMax: number;
  readonly pids: number;
  readonly hardLimit: boolean;
  /** The minor number of the one extra device that it may use. */
  readonly device: number | undefined;
  readonly lifecycle: string;
}

export interface JobSketch {
  readonly id: string;
  readonly type: string;
  readonly count: number;
  readonly policies: string;
  readonly tasks: readonly TaskSketch[];
}

function randomLimits(dice: Dice, driver: string) {
  return {
    cores: dice.of([0, 0, 0, 1, 1, 2]),
    cpu: dice.of([100, 500]),
    memory: dice.of([32, 64, 128]),
    memoryMax: dice.of([0, 0, 0, 256]),
    pids: dice.of([0, 0, 8, 16]),
    hardLimit: dice.oneIn(4),
    device: driver === "exec" ? undefined : dice.of([undefined, 200, 201]),
  };
}

function randomTask(dice: Dice, name: string, commands: readonly string[], lifecycle = ""): TaskSketch {
  const driver = dice.of(["raw_exec", "raw_exec", "exec"]);
  return { name, driver, command: dice.of(commands), lifecycle, ...randomLimits(dice, driver) };
}

export function randomJob(dice: Dice, id: string): JobSketch {
  if (id === CRON_JOB) {
    return { id, type: "batch", count: 1, policies: "", tasks: [randomTask(dice, "main", ["exit 0", "exit 0 4000"])] };
  }
  const type = id === "batch" ? "batch" : "service";
  const lasting = ["sleep", "sleep", "sleep", "stubborn"];
  const commands = [
    ...lasting,
    ...(type === "batch" ? ["exit 0", "exit 0 500", "exit 0 4000"] : lasting),
    dice.of(["exit 1", "exit 1 3000", "missing"]),
  ];
  const hook = (when: string, sidecar: boolean) => `lifecycle {\nhook = "${when}"\nsidecar = ${sidecar}\n}`;
  const helpers = [
    () => randomTask(dice, "second", commands),
    () => randomTask(dice, "setup", ["exit 0", "exit 0 300"], hook("prestart", false)),
    () => randomTask(dice, "sidecar", lasting, hook("prestart", true)),
    () => randomTask(dice, "cleanup", ["exit 0", "exit 0 300"], hook("poststop", false)),
  ];
  const attempts = dice.of([0, 1, 3]);
  const parallel = dice.of([0, 1, 1, 2]);
  const canary =
    parallel > 0 && dice.oneIn(2) ? `canary = ${dice.of([1, 1, 2])}\nauto_promote = ${dice.oneIn(2)}\n` : "";
  const policies = [
    `restart {\nattempts = ${attempts}\ninterval = "1m"\ndelay = "${dice.of([1, 5])}s"\nmode = "${attempts > 0 && dice.oneIn(2) ? "delay" : "fail"}"\n}`,
    `reschedule {\nattempts = ${dice.of([0, 2])}\ninterval = "1h"\ndelay = "5s"\ndelay_function = "constant"\nunlimited = false\n}`,
    type === "service"
      ? `update {\n${canary}max_parallel = ${parallel}\nmin_healthy_time = "1s"\nhealthy_deadline = "20s"\nprogress_deadline = "40s"\nauto_revert = ${dice.oneIn(3)}\n}`
      : "",
    dice.oneIn(5) ? 'shutdown_delay = "2s"' : "",
    dice.oneIn(4) ? "ephemeral_disk { sticky = true }" : "",
  ].join("\n");
  const tasks = [randomTask(dice, "main", commands), ...(dice.oneIn(2) ? [dice.of(helpers)()] : [])];
  return { id, type, count: dice.of([1, 1, 2, 3]), policies, tasks };
}

/** The same programs under other limits, which the scheduler updates in place. */
export function withOtherLimits(dice: Dice, job: JobSketch): JobSketch {
  const vary = (task: TaskSketch): TaskSketch => ({
    ...task,
    ...Object.fromEntries(Object.entries(randomLimits(dice, task.driver)).filter(() => dice.oneIn(2))),
  });
  return { ...job, tasks: job.tasks.map(vary) };
}

function taskBlock(task: TaskSketch): string {
  const [command, ...args] = task.command.split(" ");
  return `task "${task.name}" {
    driver = "${task.driver}"
    kill_timeout = "3s"
    ${task.lifecycle}
    config {
      command = "${command}"
      args = ${JSON.stringify(args)}
      ${task.pids ? `pids_limit = ${task.pids}` : ""}
      ${task.hardLimit ? "cpu_hard_limit = true" : ""}
      ${task.device ? `device_rules = ["c 60:${task.device} rw"]` : ""}
    }
    resources {
      ${task.cores ? `cores = ${task.cores}` : `cpu = ${task.cpu}`}
      memory = ${task.memory}
      ${task.memoryMax ? `memory_max = ${task.memoryMax}` : ""}
    }
  }`;
}

export function toJob({ id, type, count, policies, tasks }: JobSketch): Job {
  const periodic = id === CRON_JOB ? `periodic { crons = ["*/${PERIOD_MS / 1000} * * * * * *"] }` : "";
  return acceptJob(
    parseJob(
      `job "${id}" {\ntype = "${type}"\n${periodic}\ngroup "g" {\ncount = ${count}\n${policies}\n${tasks.map(taskBlock).join("\n")}\n}\n}`,
    ),
    { features: JOB_FEATURES },
  );
}

export function describeJob({ count, tasks, policies }: JobSketch): string {
  const describe = (task: TaskSketch) =>
    Object.entries(task)
      .flatMap(([key, value]) => (value && key !== "lifecycle" ? `${key}=${value}` : []))
      .join(" ");
  return `${count} x [${tasks.map(describe).join("; ")}] ${policies.replace(/\s+/g, " ")}`;
}

/** What a look at the kernel shows of a task's limits. */
export interface Owed {
  readonly cores: number;
  readonly memoryBytes: number;
  readonly pids: string;
  readonly capped: boolean;
  readonly opens200: boolean;
  readonly opens201: boolean;
}

export function owedTo({ Driver, Config, Resources }: Task): Owed {
  const rules = Config.device_rules as string[] | undefined;
  const opens = (minor: number) => (rules ? rules.includes(`c 60:${minor} rw`) : Driver !== "exec");
  return {
    cores: Resources.Cores,
    memoryBytes: (Resources.MemoryMaxMB || Resources.MemoryMB) * MIB,
    pids: `${Config.pids_limit ?? "max"}`,
    capped: Config.cpu_hard_limit === true,
    opens200: opens(200),
    opens201: opens(201),
  };
}
