import { UserError } from "../../model/errors.ts";
import type { WireAllocation } from "../../wire/allocation.ts";
import type { WireNode } from "../../wire/node.ts";
import { CommandFailure } from "../shared/failure.ts";
import { splitAssignment } from "../shared/options.ts";
import { ApiClient } from "./api-client.ts";
import { readDuration } from "./duration.ts";
import { findNode } from "./find.ts";
import { say, shortId } from "./print.ts";
import type { ConnectionOptions } from "./settings.ts";
import { isLive } from "./trouble.ts";

interface ToggleOptions extends ConnectionOptions {
  readonly self?: boolean;
  readonly enable?: boolean;
  readonly disable?: boolean;
}

export interface DrainOptions extends ToggleOptions {
  readonly monitor?: boolean;
  /** `false` for none. */
  readonly deadline?: string | false;
  readonly force?: boolean;
  readonly ignoreSystem?: boolean;
  readonly keepIneligible?: boolean;
  readonly message?: string;
  readonly meta?: readonly string[];
  readonly detach?: boolean;
}

export async function drainNode(prefix: string | undefined, options: DrainOptions): Promise<void> {
  const { enable, disable, monitor, message } = options;
  const deadline = options.deadline !== false && readDuration("--deadline", options.deadline ?? "1h");
  if (!(enable || disable || monitor)) throw new UserError("Give one of --enable, --disable and --monitor.");
  if (deadline === 0) throw new UserError("The deadline must be above 0. --force stops everything now.");
  const api = new ApiClient(options);
  const node = await chooseNode(api, prefix, options);
  if (monitor) return node.Drain ? followDrain(api, node) : say(`Node "${node.Name}" is not draining.`);
  const Meta = {
    ...(disable && node.LastDrain?.Meta),
    ...(message && { [enable ? "message" : "cancel_message"]: message }),
    ...Object.fromEntries((options.meta ?? []).map((pair) => splitAssignment(pair, "--meta"))),
  };
  const DrainSpec = enable && { Deadline: options.force ? -1 : deadline || 0, IgnoreSystemJobs: options.ignoreSystem };
  await api.write("PUT", `node/${node.ID}/drain`, {}, { DrainSpec, MarkEligible: !options.keepIneligible, Meta });
  if (disable)
    return say(
      `Node "${node.Name}" is not draining, and ${options.keepIneligible ? "keeps its eligibility" : "takes work"}.`,
    );
  say(`Node "${node.Name}" is draining.`);
  if (!options.detach) await followDrain(api, node, options.ignoreSystem);
}

export async function setEligibility(prefix: string | undefined, options: ToggleOptions): Promise<void> {
  if (!(options.enable || options.disable)) throw new UserError("Give --enable or --disable.");
  const api = new ApiClient(options);
  const { ID, Name } = await chooseNode(api, prefix, options);
  const Eligibility = options.enable ? "eligible" : "ineligible";
  await api.write("PUT", `node/${ID}/eligibility`, {}, { Eligibility });
  say(`Node "${Name}" is ${Eligibility} for scheduling.`);
}

function chooseNode(api: ApiClient, prefix: string | undefined, { self = false }: ToggleOptions): Promise<WireNode> {
  if (self === (prefix !== undefined)) throw new UserError("Name a node, or give --self for the agent's own.");
  return findNode(api, prefix);
}

/** Nomad's servers call a drain complete once all is told to stop, so this waits for the allocations too. */
async function followDrain(api: ApiClient, { ID, Name }: WireNode, ignoresSystem = false): Promise<void> {
  const shown = new Map<string, string>();
  for (let index = 0; ; ) {
    const reply = await api.watch<WireAllocation[]>(`node/${ID}/allocations`, index);
    index = reply.index;
    const { DrainStrategy, LastDrain } = await api.get<WireNode>(`node/${ID}`);
    if (LastDrain?.Status === "canceled") throw new CommandFailure("The drain was cancelled.");
    ignoresSystem = DrainStrategy?.IgnoreSystemJobs ?? ignoresSystem;
    const concerned = reply.value.filter((one) => !(ignoresSystem && one.Job.Type === "system"));
    for (const one of concerned.filter((one) => isLive(one) || shown.has(one.ID))) {
      const state = !isLive(one) ? "has ended" : one.DesiredStatus === "run" ? "still runs" : "is stopping";
      if (shown.get(one.ID) !== state) say(`${shortId(one.ID)} ${one.Name} ${state}`);
      shown.set(one.ID, state);
    }
    if (!DrainStrategy && !concerned.some((one) => isLive(one) && one.DesiredStatus !== "run")) break;
  }
  say(`Node "${Name}" is drained. To bring it back: cgwarden node eligibility --enable ${shortId(ID)}`);
}
