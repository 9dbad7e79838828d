import { inspectV1 } from "@cgwarden/cg1";
import { inspectV2 } from "@cgwarden/cg2";
import { type InspectedCgroup, type InspectTarget, InvalidInputError, type KernelPorts } from "@cgwarden/core";
import { detectCgroups } from "@cgwarden/fingerprint";
import { noMount } from "./open.ts";
import { systemPorts } from "./system-ports.ts";

export interface InspectOptions extends InspectTarget {
  /** The kernel to use, such as a fake one. By default, the real one. */
  readonly ports?: KernelPorts | undefined;
}

/** Reads any cgroup: by path, by process, or else the caller's own. It needs no root and writes nothing. */
export async function inspectCgroup(options: InspectOptions = {}): Promise<InspectedCgroup> {
  if (typeof options !== "object") throw new InvalidInputError("options", options, "expected { path } or { pid }");
  const { ports = systemPorts(), ...target } = options;
  const host = detectCgroups(ports.files);
  if (!host.version) throw noMount();
  return (host.version === 1 ? inspectV1 : inspectV2)(ports, host, target);
}
