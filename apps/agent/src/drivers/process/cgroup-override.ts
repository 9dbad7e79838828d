import { posix } from "node:path";
import type { Membership } from "@cgwarden/core";
import { detectCgroups } from "@cgwarden/fingerprint";
import type { DriverConfig, Task } from "@cgwarden/jobspec";
import { UserError } from "../../model/errors.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";

export function namesCgroup({ Config }: Task): boolean {
  const byController = [Config?.cgroup_v1_override ?? []].flat().flatMap((block) => Object.values(block as object));
  return Boolean(Config?.cgroup_v2_override) || byController.some(Boolean);
}

export function overrideRefusals(task: Task, config: DriverConfig, { cgroups }: FeatureContext): string[] {
  if (!config.cgroupV1Override && !config.cgroupV2Override) return [];
  const version = config.cgroupV2Override ? 2 : 1;
  const setting = `cgroup_v${version}_override`;
  if (!cgroups) return [`${setting} needs cgroups, which are not in use here`];
  if (cgroups.version !== version)
    return [`${setting} cannot be honoured on this host, which has cgroup v${cgroups.version}`];
  return task.Resources.Cores > 0 ? [`a task with ${setting} is outside our cgroups, so it cannot have cores`] : [];
}

/** The cgroups that the task names. They must exist, and we neither limit nor remove them. */
export function overrideOf(
  { cgroupV1Override, cgroupV2Override }: DriverConfig,
  { cgroups }: FeatureContext,
): Membership | undefined {
  if (!cgroupV1Override && !cgroupV2Override) return undefined;
  const { unified, hierarchies } = detectCgroups();
  const resolve = (mountPoint: string | undefined, path: string, what: string): string => {
    if (mountPoint === undefined) throw new UserError(`the cgroup override names ${what}, which is not mounted`);
    const directory = posix.resolve(mountPoint, path);
    if (`${directory}/`.includes(`/${posix.basename(cgroups?.parent ?? "")}/`))
      throw new UserError(
        `the cgroup override ${path} is inside ${cgroups?.parent}, where only the agent makes cgroups`,
      );
    if (!path.startsWith("/") || directory.startsWith("/sys/fs/cgroup/") || directory.startsWith(`${mountPoint}/`))
      return directory;
    throw new UserError(`the cgroup override ${path} is not under ${mountPoint}`);
  };
  if (cgroupV2Override) return { version: 2, directory: resolve(unified?.mountPoint, cgroupV2Override, "cgroup v2") };
  const directories = Object.entries(cgroupV1Override ?? {}).map(([controller, path]) => {
    const mount = hierarchies.find(({ controllers }) => controllers.includes(controller));
    return resolve(mount?.mountPoint, path, `the controller ${controller}`);
  });
  return { version: 1, directories };
}
