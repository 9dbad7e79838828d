import type { Task } from "./job.ts";

/** A `device` block. */
export interface DeviceRequest {
  /** `type`, `vendor/type` or `vendor/type/model`. */
  readonly Name: string;
  /** One by default. */
  readonly Count?: number | null;
  readonly Constraints?: readonly object[] | null;
  readonly Affinities?: readonly object[] | null;
}

export function devicesOf({ Resources }: Task): readonly DeviceRequest[] {
  return (Resources.Devices ?? []) as readonly object[] as readonly DeviceRequest[];
}

/** The model of NVIDIA's GPUs that a request names: empty for any, and `undefined` for another kind of device. */
export function gpuModelOf({ Name }: DeviceRequest): string | undefined {
  const match = /^(?:gpu|nvidia\/gpu(?:\/(.*))?)$/s.exec(Name);
  return match ? (match[1] ?? "") : undefined;
}
