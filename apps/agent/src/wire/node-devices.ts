import { GPU_KIND } from "../model/gpus.ts";
import type { LocalNode } from "../model/local-node.ts";

/** The part of `NodeResources` that lists GPUs, by model. */
export function deviceResources({ resources: { gpus } }: LocalNode): object {
  if (!gpus?.length) return {};
  const samples = new Map(gpus.map((gpu) => [gpu.model, gpu]));
  const Devices = [...samples].map(([Name, { memoryMiB, driverVersion }]) => ({
    ...GPU_KIND,
    Name,
    Instances: gpus.filter(({ model }) => model === Name).map(({ id }) => ({ ID: id, Healthy: true })),
    Attributes: {
      driver_version: { String: driverVersion },
      ...(memoryMiB && { memory: { Int: memoryMiB, Unit: "MiB" } }),
    },
  }));
  return { Devices };
}
