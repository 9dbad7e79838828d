import { type Command, Option } from "commander";
import { subcommandsOf, withViewOptions } from "../client-options.ts";
import { collect } from "../shared/options.ts";

const NODE = "a node's ID, or the start of it";
const drains = (): Promise<typeof import("../remote/node-drain.ts")> => import("../remote/node-drain.ts");
const metadata = (): Promise<typeof import("../remote/node-meta.ts")> => import("../remote/node-meta.ts");

export function addNodeCommand(program: Command): void {
  const node = program.command("node").description("Inspect an agent's node, and take it out of service");
  const subcommand = (name: string, description: string, ...examples: string[]): Command =>
    subcommandsOf(node)(name, description, ...examples)
      .argument("[node]", NODE)
      .option("--self", "the agent's own node");
  const only = (flags: string, description: string, ...others: string[]): Option =>
    new Option(flags, description).conflicts(others);

  withViewOptions(
    subcommand(
      "status",
      "List the nodes, or show one with its cgroup parent, drivers and allocations",
      "cgwarden node status --self --verbose",
    ),
  ).action(async (id, options) => (await import("../remote/node-status.ts")).showNodes(id, options));

  subcommand(
    "drain",
    "Stop the node's allocations and place no more, until it is made eligible again",
    "cgwarden node drain --self --enable --deadline 10m -m 'new disk'",
    "cgwarden node drain --self --disable",
  )
    .addOption(only("--enable", "start a drain, or change the one under way", "disable", "monitor"))
    .addOption(only("--disable", "cancel the drain, and make the node eligible", "monitor", "force", "ignoreSystem"))
    .option("--monitor", "follow the drain under way")
    .addOption(only("--deadline <duration>", "when all that is left is stopped (default: 1h)", "disable"))
    .option("--no-deadline", "wait for batch work for ever")
    .addOption(only("--force", "stop everything now", "deadline"))
    .option("--ignore-system", "leave system jobs running")
    .addOption(only("--keep-ineligible", "with --disable, leave the node ineligible", "enable"))
    .option("-m, --message <text>", "why, for node status")
    .option("--meta <key=value>", "more to keep with the drain; may be repeated", collect)
    .option("--detach", "return at once, without following the drain")
    .option("--yes", "accepted for scripts written for Nomad; nothing is asked")
    .action(async (id, options) => (await drains()).drainNode(id, options));

  subcommand("eligibility", "Say whether the node takes new allocations", "cgwarden node eligibility --self --disable")
    .addOption(only("--enable", "it does", "disable"))
    .option("--disable", "it does not; what runs is kept")
    .action(async (id, options) => (await drains()).setEligibility(id, options));

  const meta = subcommandsOf(node.command("meta").description("Read and change the node's metadata"));
  const nodeId = ["--node-id <id>", `${NODE} (default: the agent's own)`] as const;
  meta("read", "Show the node's metadata, and where each key comes from", "cgwarden node meta read")
    .option(...nodeId)
    .option("--json", "print JSON")
    .action(async (options) => (await metadata()).readMeta(options));
  meta("apply", "Set metadata, which outlasts a restart", "cgwarden node meta apply --unset old rack=r2")
    .argument("[key=value...]")
    .option(...nodeId)
    .option("--unset <keys>", "remove these, joined by commas; may be repeated", collect)
    .action(async (pairs, options) => (await metadata()).applyMeta(pairs, options));
}
