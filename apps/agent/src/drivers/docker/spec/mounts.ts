import { existsSync, lstatSync, realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { EngineConfig } from "../../../config/engine-config.ts";
import { UserError } from "../../../model/errors.ts";
import type { RunSpec } from "../../../ports/driver.ts";
import type { AddedMount } from "../../../ports/hook.ts";
import type { ContainerConfig, EngineName, Mount, Volume } from "../config/container-config.ts";
import { bindSources, outsideAllocation } from "../config/refusals.ts";

const PROPAGATION = { "host-to-task": "rslave", bidirectional: "rshared" } as const;

/** The task's three folders, what the hooks add, then what the job mounts, which wins. */
export function mountFields(
  run: RunSpec<ContainerConfig>,
  name: EngineName,
  plugin: EngineConfig,
  added: readonly AddedMount[],
): { Binds: string[]; Mounts: Mount[] } {
  const { config, taskDirectory, sharedDirectory } = run;
  const onHost = (source: string): string => resolve(taskDirectory, source);
  for (const source of plugin.allowVolumes ? [] : bindSources(config))
    if (!liesIn(dirname(taskDirectory), onHost(source))) throw new UserError(outsideAllocation(source, name));

  const own = Object.entries({ "/alloc": sharedDirectory, "/local": onHost("local"), "/secrets": onHost("secrets") });
  const targets = [...config.volumes.map(({ target }) => target), ...config.mounts.map(({ Target }) => Target)];
  const volumes: Volume[] = [
    ...own.map(([target, source]) => ({ source, target, options: [] })),
    ...added
      .filter(({ target }) => !targets.some((other) => resolve("/", other) === resolve("/", target)))
      .map(({ readOnly, propagation, ...mount }) => ({
        ...mount,
        options: [...(readOnly ? ["ro"] : []), ...(propagation ? [PROPAGATION[propagation]] : [])],
      })),
    ...config.volumes.map((volume) =>
      config.host.VolumeDriver ? volume : { ...volume, source: onHost(volume.source) },
    ),
  ];
  // The short form cannot hold a colon, which a task's name or the data folder may have.
  const isPlain = ({ source, target }: Volume): boolean => !`${source}${target}`.includes(":");
  const unlabelled = volumes.find((volume) => volume.selinuxLabel && !isPlain(volume));
  if (unlabelled) throw new UserError(`selinux_label cannot go with a colon in the paths of ${unlabelled.target}`);
  return {
    Binds: volumes
      .filter(isPlain)
      .map(({ source, target, options, selinuxLabel = plugin.selinuxLabel }) =>
        [source, target, [...options, selinuxLabel].filter(Boolean).join(",")].filter(Boolean).join(":"),
      ),
    Mounts: [
      ...volumes
        .filter((volume) => !isPlain(volume))
        .map(({ source, target, options }) => ({
          Type: "bind",
          Source: source,
          Target: target,
          ReadOnly: options.includes("ro"),
          ...bindOptions(options),
        })),
      ...config.mounts.map((mount) => (mount.Type === "bind" ? { ...mount, Source: onHost(mount.Source) } : mount)),
    ],
  };
}

function bindOptions(options: readonly string[]): object {
  const Propagation = Object.values(PROPAGATION).find((mode) => options.includes(mode));
  return Propagation ? { BindOptions: { Propagation } } : {};
}

/** The engine follows links, which an earlier run may have planted, and makes what is missing of the path. */
export function liesIn(folder: string, path: string): boolean {
  if (existsSync(path)) return `${realpathSync(path)}/`.startsWith(`${realpathSync(folder)}/`);
  const isDanglingLink = existsSync(`${dirname(path)}/.`) && lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  return !isDanglingLink && liesIn(folder, dirname(path));
}
