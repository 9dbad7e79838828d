import type { TaskGroup } from "@cgwarden/jobspec";
import { devicesOf, gpuModelOf } from "@cgwarden/jobspec/internal";
import type { AllocatedDevice, AllocatedTaskResources } from "./allocation.ts";

export const GPU_KIND = { Vendor: "nvidia", Type: "gpu" } as const;

export interface Gpu {
  readonly id: string;
  readonly model: string;
  readonly driverVersion: string;
  /** Absent for one that shares the host's. */
  readonly memoryMiB?: number | undefined;
}

/** One `device` block. All its GPUs are of one model. */
export interface GpuRequest {
  readonly task: string;
  /** Empty for any. */
  readonly model: string;
  readonly count: number;
}

export type GpusByTask = ReadonlyMap<string, AllocatedTaskResources["Devices"]>;

export function gpuRequests(group: TaskGroup): GpuRequest[] {
  return group.Tasks.flatMap((task) =>
    devicesOf(task).map((device) => ({ task: task.Name, model: gpuModelOf(device) ?? "", count: device.Count ?? 1 })),
  );
}

export function deviceIds(devices: AllocatedTaskResources["Devices"]): string[] {
  return (devices ?? []).flatMap(({ DeviceIDs }) => DeviceIDs);
}

/** `undefined` if `free` are too few. */
export function chooseGpus(requests: readonly GpuRequest[], free: readonly Gpu[]): GpusByTask | undefined {
  const chosen = new Map<string, AllocatedDevice[]>();
  const left = new Set(free);
  // The hardest to please choose first.
  const ordered = [...requests].sort((one, other) => +!one.model - +!other.model || other.count - one.count);
  for (const { task, model, count } of ordered) {
    const ofModel = (name: string): Gpu[] => [...left].filter((gpu) => gpu.model === name);
    const Name = (model ? [model] : free.map((gpu) => gpu.model)).find((name) => ofModel(name).length >= count);
    if (Name === undefined) return undefined;
    const taken = ofModel(Name).slice(0, count);
    for (const gpu of taken) left.delete(gpu);
    chosen.set(task, [...(chosen.get(task) ?? []), { ...GPU_KIND, Name, DeviceIDs: taken.map(({ id }) => id) }]);
  }
  return chosen;
}
