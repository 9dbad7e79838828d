import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { interpolate } from "@cgwarden/jobspec";
import { volumeMountsOf, volumesOf } from "@cgwarden/jobspec/internal";
import type { VolumeConfig } from "../../config/volume-settings.ts";
import { PassingError, UserError } from "../../model/errors.ts";
import { groupOf } from "../../model/placed-task.ts";
import { findHostVolume } from "../../model/volumes.ts";
import type { AddedMount, Additions, Hook, TaskScope } from "../../ports/hook.ts";

/** Names the task's mounts. The driver makes them in the task's own namespace, so the host has none to undo. */
export function createVolumesHook(volumes: VolumeConfig, scope: TaskScope): Hook {
  return {
    async prestart(earlier) {
      const mounts = mountsOf(volumes, scope, earlier);
      // An engine would put an empty folder in its place.
      const missing = mounts.find(({ source }) => !existsSync(source));
      if (missing) throw new PassingError(`the host volume at ${missing.source} is missing. Is its disk mounted?`);
      return { mounts };
    },
    restore: async (earlier) => ({ mounts: mountsOf(volumes, scope, earlier) }),
  };
}

function mountsOf(volumes: VolumeConfig, scope: TaskScope, earlier: Additions): AddedMount[] {
  const { allocation, task } = scope;
  const requests = volumesOf(groupOf(allocation));
  const index = Number(/\[(\d+)\]$/.exec(allocation.Name)?.[1] ?? 0);
  const variables = scope.variables(earlier, "task");
  const targets = new Set(["/"]);
  return volumeMountsOf(task).map(({ Volume, Destination, ReadOnly, PropagationMode, SELinuxLabel }) => {
    const refusal = (why: string): Error => new UserError(`cannot mount the volume ${JSON.stringify(Volume)}: ${why}`);
    const request = requests.get(Volume);
    if (!request) throw refusal("the group has no such volume block");
    const volume = findHostVolume(request, index, volumes);
    if (typeof volume === "string") throw refusal(volume);
    const target = resolve("/", interpolate(Destination, variables));
    if (targets.has(target)) throw refusal(`something else is mounted at ${target}`);
    targets.add(target);
    return {
      source: volume.path,
      target,
      readOnly: request.ReadOnly || ReadOnly,
      propagation:
        PropagationMode === "host-to-task" || PropagationMode === "bidirectional" ? PropagationMode : undefined,
      selinuxLabel: SELinuxLabel || "",
    };
  });
}
