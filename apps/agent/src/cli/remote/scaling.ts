import type { ScalingEvent } from "../../model/scheduler-records.ts";
import type { WireScalingPolicy } from "../../wire/progress.ts";
import { ApiClient } from "./api-client.ts";
import { findJob, onlyMatch } from "./find.ts";
import { localTime, printFacts, printJson, printTable, shortId, type ViewOptions } from "./print.ts";
import type { ConnectionOptions } from "./settings.ts";

type Options = ConnectionOptions & ViewOptions;
type PolicyStub = Pick<WireScalingPolicy, "ID" | "Target" | "Enabled">;

interface ScaleStatus {
  readonly TaskGroups: Readonly<
    Record<string, { readonly Events: readonly (ScalingEvent & { Time: number })[] | null }>
  >;
}

export async function showScalingEvents(prefix: string, options: Options): Promise<void> {
  const api = new ApiClient(options);
  const { path, scope } = await findJob(api, prefix);
  const events = Object.entries((await api.get<ScaleStatus>(`${path}/scale`, scope)).TaskGroups)
    .flatMap(([Group, { Events }]) => (Events ?? []).map((event) => ({ Group, ...event })))
    .sort((one, other) => other.Time - one.Time);
  if (options.json) return printJson(events);
  const rows = events.map((event) => [
    localTime(event.Time),
    event.Group,
    event.PreviousCount,
    event.Count ?? "",
    `${event.Error ? "error: " : ""}${event.Message}`,
  ]);
  printTable(["Time", "Task Group", "From", "To", "Message"], rows, "No scaling events");
}

export async function listPolicies(options: Options & { job?: string }): Promise<void> {
  const policies = await new ApiClient(options).get<PolicyStub[]>("scaling/policies", { job: options.job });
  if (options.json) return printJson(policies);
  const rows = policies.map(({ ID, Target, Enabled }) => [
    shortId(ID, options),
    Target.Job,
    Target.Group,
    `${Enabled}`,
  ]);
  printTable(["ID", "Job", "Task Group", "Enabled"], rows, "No policies");
}

export async function showPolicy(prefix: string, options: Options): Promise<void> {
  const api = new ApiClient(options);
  const { ID, Target } = onlyMatch("policy", prefix, await api.get<PolicyStub[]>("scaling/policies"));
  const policy = await api.get<WireScalingPolicy>(`scaling/policy/${ID}`, { namespace: Target.Namespace });
  if (options.json) return printJson(policy);
  printFacts([
    ["ID", ID],
    ["Job", Target.Job],
    ["Task Group", Target.Group],
    ["Enabled", `${policy.Enabled}`],
    ["Min", policy.Min],
    ["Max", policy.Max],
    ["Policy", policy.Policy ? JSON.stringify(policy.Policy) : undefined],
  ]);
}
