import { formatBytes, MIB } from "../../model/units.ts";
import type { WireAllocation } from "../../wire/allocation.ts";
import type { WireNode } from "../../wire/node.ts";
import { ApiClient } from "./api-client.ts";
import { findNode, newestFirst } from "./find.ts";
import {
  localTime,
  printAllocations,
  printFacts,
  printHeading,
  printJson,
  printTable,
  shortId,
  type ViewOptions,
} from "./print.ts";
import type { ConnectionOptions } from "./settings.ts";

export async function showNodes(
  prefix: string | undefined,
  options: ConnectionOptions & ViewOptions & { self?: boolean },
): Promise<void> {
  const api = new ApiClient(options);
  if (options.self || prefix !== undefined)
    return showNode(api, await findNode(api, options.self ? undefined : prefix), options);
  const nodes = await api.get<WireNode[]>("nodes");
  if (options.json) return printJson(nodes);
  const rows = nodes.map((node) => [
    shortId(node.ID, options),
    node.Name,
    node.Datacenter,
    node.NodePool,
    `${node.Drain}`,
    node.SchedulingEligibility,
    node.Status,
  ]);
  printTable(["ID", "Name", "Datacenter", "Node Pool", "Drain", "Eligibility", "Status"], rows, "No nodes");
}

function describeDrain({ DrainStrategy: drain, LastDrain: last }: WireNode): string {
  const message = last?.Meta?.message ? ` (${last.Meta.message})` : "";
  if (!drain) return last ? `no; the last was ${last.Status} at ${localTime(last.UpdatedAt)}${message}` : "no";
  const deadline =
    drain.Deadline > 0 ? `deadline ${localTime(drain.ForceDeadline)}` : drain.Deadline < 0 ? "forced" : "no deadline";
  return `since ${localTime(drain.StartedAt)}; ${deadline}${drain.IgnoreSystemJobs ? "; system jobs stay" : ""}${message}`;
}

async function showNode(api: ApiClient, node: WireNode, view: ViewOptions): Promise<void> {
  if (view.json) return printJson(node);
  const all = await api.get<WireAllocation[]>(`node/${node.ID}/allocations`);
  const live = all.filter(({ ClientStatus }) => ClientStatus === "pending" || ClientStatus === "running");
  const tasks = live.flatMap((allocation) => Object.values(allocation.AllocatedResources.Tasks));
  const cpu = tasks.reduce((sum, task) => sum + task.Cpu.CpuShares, 0);
  const memory = tasks.reduce((sum, task) => sum + task.Memory.MemoryMB, 0);
  const { NodeResources: total, ReservedResources: reserved } = node;
  printFacts([
    ["ID", node.ID],
    ["Name", node.Name],
    ["Datacenter", node.Datacenter],
    ["Node Pool", node.NodePool],
    ["Class", node.NodeClass],
    ["Status", node.Status],
    ["Eligibility", node.SchedulingEligibility],
    ["Drain", describeDrain(node)],
    ["Cgroup Version", node.Attributes["os.cgroups.version"]],
    ["Cgroup Parent", node.CgroupParent || "none: no limit is enforced"],
    ["Allocated CPU", `${cpu} of ${total.Cpu.CpuShares - reserved.Cpu.CpuShares} MHz`],
    [
      "Allocated Memory",
      `${formatBytes(memory * MIB)} of ${formatBytes((total.Memory.MemoryMB - reserved.Memory.MemoryMB) * MIB)}`,
    ],
  ]);
  printHeading("Drivers");
  const drivers = Object.entries(node.Drivers).map(([name, driver]) => [
    name,
    String(driver.Healthy),
    driver.HealthDescription,
  ]);
  printTable(["Driver", "Healthy", "Description"], drivers);
  printHeading("Allocations");
  const shown = newestFirst(view.verbose ? all : live);
  printAllocations(
    shown.map((allocation) => ({ ...allocation, JobVersion: allocation.Job.Version })),
    view,
  );
  if (!view.verbose) return;
  for (const [heading, values] of Object.entries({ Attributes: node.Attributes, Meta: node.Meta })) {
    printHeading(heading);
    printFacts(Object.entries(values ?? {}).sort());
  }
}
