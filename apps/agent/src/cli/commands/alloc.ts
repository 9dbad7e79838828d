import type { Command } from "commander";
import { subcommandsOf, wholeNumber, withViewOptions } from "../client-options.ts";

const ALLOCATION = "an allocation's ID, or the start of it";
const actions = (): Promise<typeof import("../remote/alloc-actions.ts")> => import("../remote/alloc-actions.ts");

export function addAllocCommand(program: Command): void {
  const alloc = program.command("alloc").description("Inspect and act on an agent's allocations");
  const subcommand = (name: string, description: string, ...examples: string[]): Command =>
    subcommandsOf(alloc)(name, description, ...examples)
      .option("--job", "the argument is a job: take a running allocation of its newest version")
      .option("--group <name>", "with --job, take one of this group");
  const taskCommand = (name: string, description: string, ...examples: string[]): Command =>
    subcommand(name, description, ...examples)
      .argument("<allocation>", ALLOCATION)
      .option("--task <name>", "the task, where there are several");

  withViewOptions(
    subcommand(
      "status",
      "List the allocations, or show one with its usage, cgroup, limits and events",
      "cgwarden alloc status 5f3a",
      "cgwarden alloc status --json --job web",
    ),
  )
    .argument("[allocation]", ALLOCATION)
    .option("--stats", "accepted for scripts written for Nomad; usage is always shown")
    .action(async (id, options) => (await import("../remote/alloc-status.ts")).showAllocations(id, options));

  withViewOptions(
    subcommand("checks", "Show the results of an allocation's health checks", "cgwarden alloc checks --job web"),
  )
    .argument("<allocation>", ALLOCATION)
    .action(async (id, options) => (await import("../remote/alloc-checks.ts")).showChecks(id, options));

  taskCommand(
    "logs",
    "Print a task's output",
    "cgwarden alloc logs --stderr 5f3a",
    "cgwarden alloc logs -f -n 20 --job web",
  )
    .argument("[task]", "the same as --task")
    .option("--stdout", "standard output (the default; with --follow, both are)")
    .option("--stderr", "standard error")
    .option("-f, --follow", "keep printing until the task has ended")
    .option("--tail", "only the last 10 lines")
    .option("-n, --lines <count>", "only this many last lines", wholeNumber)
    .action(async (id, task, options) => (await actions()).showLogs(id, { task, ...options }));

  taskCommand(
    "exec",
    "Run a command in a task's cgroup and namespaces, as its user",
    "cgwarden alloc exec 5f3a /bin/sh",
    "cgwarden alloc exec --task web 5f3a cat /proc/self/cgroup",
    "cgwarden alloc exec --job shop --group db ls -l",
  )
    .argument("<command...>", "the program, and all after it, flags too")
    .option("-t, --tty", "give it a terminal (the default when you have one)")
    .option("--no-tty", "give it pipes")
    .option("-i, --stdin", "pass standard input on (the default)")
    .option("--no-stdin", "give it no input")
    .passThroughOptions()
    .action(async (id, words: string[], options) => {
      const { execInAllocation } = await import("../remote/alloc-exec.ts");
      process.exitCode = await execInAllocation(id, words[0] === "--" ? words.slice(1) : words, options);
    });

  subcommand("fs", "List a folder of an allocation, or print a file", "cgwarden alloc fs 5f3a web/local")
    .argument("<allocation>", ALLOCATION)
    .argument("[path]", "under the allocation's folder", "/")
    .option("--json", "print a list as JSON")
    .action(async (id, path, options) => (await actions()).showFiles(id, path, options));

  taskCommand("signal", "Send a signal to a task, or to all that are running", "cgwarden alloc signal -s HUP 5f3a")
    .argument("[task]", "the same as --task")
    .option("-s, --signal <name>", "the signal", "SIGKILL")
    .action(async (id, task, options) => (await actions()).signalAllocation(id, { task, ...options }));

  taskCommand("restart", "Restart a task in place, or all that are running", "cgwarden alloc restart 5f3a web")
    .argument("[task]", "the same as --task")
    .option("--all-tasks", "run finished lifecycle tasks again too")
    .action(async (id, task, options) => (await actions()).restartAllocation(id, { task, ...options }));

  subcommand("stop", "Stop an allocation, so that a new one takes its place", "cgwarden alloc stop 5f3a")
    .argument("<allocation>", ALLOCATION)
    .option("--detach", "return at once, without waiting for its end")
    .option("--no-shutdown-delay", "skip the job's shutdown_delay")
    .action(async (id, options) => (await actions()).stopAllocation(id, options));
}
