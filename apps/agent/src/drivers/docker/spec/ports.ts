import { taskPorts } from "../../../model/allocation.ts";
import { UserError } from "../../../model/errors.ts";
import type { PlacedTask } from "../../../model/placed-task.ts";
import type { ContainerConfig } from "../config/container-config.ts";

type Bindings = Record<string, { HostIp: string; HostPort: string }[]>;

/** By the port inside, for TCP and UDP alike: those that `ports` names, or without it all of the task's own. */
export function portBindings(
  { ports, portMap, host }: Pick<ContainerConfig, "ports" | "portMap" | "host">,
  { allocation, resources }: PlacedTask,
): Bindings {
  const own = taskPorts(resources);
  const all = [...(allocation.AllocatedResources.Shared.Ports ?? []), ...own];
  const unknown = ports.find((label) => !all.some(({ Label }) => Label === label));
  if (unknown !== undefined) throw new UserError(`ports names ${JSON.stringify(unknown)}, which no network block has`);
  const mapped = Object.keys(portMap);
  if (all.length === 0 && mapped.length > 0) throw new UserError("port_map needs a network block with ports");
  if (/^(host|none|(container|task|ns):.*)$/.test(host.NetworkMode ?? "")) return {};

  const published = all.filter((port) =>
    ports.length > 0 ? ports.includes(port.Label) : own.includes(port) || mapped.includes(port.Label),
  );
  const bindings: Bindings = {};
  for (const { Label, Value, To = 0, HostIP } of published) {
    const inside = mapped.includes(Label) ? portMap[Label] : To > 0 ? To : Value;
    for (const key of [`${inside}/tcp`, `${inside}/udp`])
      bindings[key] = [...(bindings[key] ?? []), { HostIp: HostIP, HostPort: `${Value}` }];
  }
  return bindings;
}
