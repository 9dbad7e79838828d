import type { VolumeRequest } from "@cgwarden/jobspec/internal";
import type { HostVolume } from "./local-node.ts";

/** The host volume that `request` gives the allocation with this index, or why there is none. */
export function findHostVolume(
  request: VolumeRequest,
  index: number,
  volumes: Readonly<Record<string, HostVolume>> = {},
): HostVolume | string {
  const source = request.PerAlloc ? `${request.Source}[${index}]` : request.Source;
  const name = JSON.stringify(source);
  const volume = Object.hasOwn(volumes, source) ? volumes[source] : undefined;
  if (!volume)
    return `the node has no host volume ${name}. Add client { host_volume ${name} { path = "..." } } to its --config file`;
  if (volume.readOnly && !request.ReadOnly)
    return `the host volume ${name} is read-only. Set read_only = true in the job's volume block`;
  return volume;
}
