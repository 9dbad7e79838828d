import type {
  BackendProvider,
  CgroupHost,
  InspectedCgroup,
  InspectTarget,
  KernelPorts,
  ManagedBackend,
} from "@cgwarden/core";
import { defineProvider, inspect } from "@cgwarden/engine";
import { V2Dialect } from "./dialect.ts";
import { DEFAULT_PARENT } from "./names.ts";
import { CPUSET, readLimits, readStats } from "./reading.ts";

/** The backend for the unified hierarchy: `nomad.slice/{share,reserve}.slice/NAME.scope`. */
export const cg2: Required<BackendProvider<ManagedBackend>> = defineProvider(
  DEFAULT_PARENT,
  (options, parent) => new V2Dialect(options, parent),
);

/** Any cgroup of the unified hierarchy, to be read. */
export function inspectV2(ports: KernelPorts, { unified }: CgroupHost, target: InspectTarget = {}): InspectedCgroup {
  const mounts = unified ? [unified] : [];
  return inspect(ports, { version: 2, mounts, cpuset: CPUSET, limits: readLimits, stats: readStats }, target);
}
