import { posix } from "node:path";
import type { Block, StringMap, Task, TaskGroup } from "./job.ts";
import type { Fields } from "./schema/fields.ts";

export interface Artifact {
  readonly GetterSource: string;
  readonly GetterOptions: StringMap;
  readonly GetterHeaders: StringMap;
  readonly GetterMode: string;
  readonly GetterInsecure: boolean;
  readonly RelativeDest: string;
  readonly Chown: boolean;
}

export interface VolumeRequest {
  readonly Type: string;
  readonly Source: string;
  readonly ReadOnly: boolean;
  readonly Sticky: boolean;
  readonly AccessMode: string;
  readonly AttachmentMode: string;
  readonly MountOptions: Block | null;
  readonly PerAlloc: boolean;
}

export interface VolumeMount {
  readonly Volume: string;
  readonly Destination: string;
  readonly ReadOnly: boolean;
  readonly PropagationMode: string;
  readonly SELinuxLabel: string;
}

export function artifactsOf(task: Task): readonly Artifact[] {
  return (task.Artifacts ?? []) as unknown as readonly Artifact[];
}

export function volumeMountsOf(task: Task): readonly VolumeMount[] {
  return (task.VolumeMounts ?? []) as unknown as readonly VolumeMount[];
}

/** By the name that the group's tasks use. */
export function volumesOf(group: TaskGroup): ReadonlyMap<string, VolumeRequest> {
  return new Map(Object.entries(group.Volumes ?? {}) as unknown as [string, VolumeRequest][]);
}

/** Fills in the defaults of a task's artifacts and mounts. */
export function completeTaskData(task: Fields): void {
  for (const artifact of (task.Artifacts ?? []) as Fields[]) {
    artifact.GetterSource ??= "";
    artifact.GetterMode ||= "any";
    artifact.GetterInsecure ??= false;
    artifact.RelativeDest ??=
      artifact.GetterMode === "file" ? posix.join("local", posix.basename(`${artifact.GetterSource}`)) : "local/";
  }
  for (const mount of (task.VolumeMounts ?? []) as Fields[]) {
    mount.Volume ??= "";
    mount.Destination ??= "";
    mount.ReadOnly ??= false;
    mount.PropagationMode ??= "private";
    mount.SELinuxLabel ??= "";
  }
}
