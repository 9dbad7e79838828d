import type {
  BackendProvider,
  CgroupHost,
  InspectedCgroup,
  InspectTarget,
  KernelPorts,
  ManagedBackend,
} from "@cgwarden/core";
import { defineProvider, inspect } from "@cgwarden/engine";
import { V1Dialect } from "./dialect.ts";
import { cpusetFiles } from "./hierarchies.ts";
import { DEFAULT_PARENT } from "./names.ts";
import { readLimits, readStats } from "./reading.ts";

/** The backend for per-controller hierarchies: `CONTROLLER/nomad/NAME`, and `cpuset/nomad/{share,reserve/NAME}`. */
export const cg1: Required<BackendProvider<ManagedBackend>> = defineProvider(
  DEFAULT_PARENT,
  (options, parent) => new V1Dialect(options, parent),
);

/** Any cgroup, to be read in each hierarchy that has it. */
export function inspectV1(
  ports: KernelPorts,
  { hierarchies }: CgroupHost,
  target: InspectTarget = {},
): InspectedCgroup {
  const having = (controller: string) => hierarchies.filter(({ controllers }) => controllers.includes(controller));
  const mounts = [...new Set([...having("memory"), ...hierarchies])];
  const cpuset = cpusetFiles(having("cpuset")[0]);
  return inspect(ports, { version: 1, mounts, cpuset, limits: readLimits, stats: readStats }, target);
}
