import { cg1 } from "@cgwarden/cg1";
import { cg2 } from "@cgwarden/cg2";
import {
  type BackendOptions,
  type BackendProvider,
  type CgroupBackend,
  InvalidInputError,
  type KernelPorts,
  type ManagedBackend,
  type MigrationResult,
  type TreeOptions,
  UnfitHostError,
} from "@cgwarden/core";
import { detectCgroups, findMissingControllers } from "@cgwarden/fingerprint";
import { systemPorts } from "./system-ports.ts";

export interface OpenOptions<Backend extends CgroupBackend = CgroupBackend> extends TreeOptions {
  /** A backend to use in place of the one that suits the host. */
  readonly backend?: BackendProvider<Backend> | undefined;
  /** The kernel to use, such as a fake one. By default, the real one. */
  readonly ports?: KernelPorts | undefined;
}

export interface MigrateOptions extends OpenOptions {
  /** Returns the steps and changes nothing. */
  readonly dryRun?: boolean | undefined;
}

/**
 * Opens the groups under one parent, making it if need be. It never resizes or reshapes a parent that is in use, and
 * never removes a group of today's shape.
 */
export async function openCgroups<Backend extends CgroupBackend = ManagedBackend>(
  options: OpenOptions<Backend> = {},
): Promise<Backend> {
  const [provider, backendOptions] = resolve(options);
  return (await provider.open(backendOptions)) as Backend;
}

/** Brings a tree left by any version of Nomad to today's shape and to `cores`, under its live tasks. */
export async function migrateCgroups({ dryRun, ...options }: MigrateOptions = {}): Promise<MigrationResult> {
  const [provider, backendOptions] = resolve(options);
  return provider.migrate?.({ ...backendOptions, dryRun }) ?? { steps: [] };
}

function resolve({
  backend,
  ports = systemPorts(),
  parent,
  cores,
  bestEffort,
  controllers,
  ...unknown
}: OpenOptions): [BackendProvider, BackendOptions] {
  for (const key of Object.keys(unknown)) {
    throw new InvalidInputError(
      "option",
      key,
      "expected one of parent, cores, bestEffort, controllers, backend, ports",
    );
  }
  const detected = detectCgroups(ports.files);
  const provider = backend ?? (detected.version && { 1: cg1, 2: cg2 }[detected.version]);
  if (!provider) throw noMount();
  const host = { ...detected, missingControllers: findMissingControllers(detected, ports.files) };
  return [provider, { ports, host, parent, cores, bestEffort, ...(controllers && { controllers }) }];
}

export function noMount(): UnfitHostError {
  const remedy = "on Linux, mount one with: mount -t cgroup2 none /sys/fs/cgroup";
  return new UnfitHostError("no-mount", "no cgroup filesystem is mounted", remedy);
}
