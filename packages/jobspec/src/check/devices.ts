import { quote } from "@cgwarden/hcl/internal";
import { devicesOf, gpuModelOf } from "../devices.ts";
import type { Task } from "../job.ts";
import type { Reporter } from "./reporter.ts";

const DRIVERS = ["docker", "raw_exec"];

/** All but NVIDIA's GPUs, by count and model. Servers that have placed the task have judged the rest of its choice. */
export function refuseDevices(task: Task, reporter: Reporter, isPlaced: boolean): void {
  for (const device of devicesOf(task)) {
    const refuse = (feature: string, advice: string): void =>
      reporter.report(device, undefined, `${feature} is not supported. ${advice}`);
    if (gpuModelOf(device) === undefined) refuse(`the device ${quote(device.Name)}`, 'Only "nvidia/gpu" is.');
    else if (!DRIVERS.includes(task.Driver))
      refuse(`a GPU for the ${quote(task.Driver)} driver`, `Use ${DRIVERS.join(" or ")}.`);
    else if (!isPlaced && (device.Constraints?.length || device.Affinities?.length))
      refuse("a device's constraint or affinity", 'Name the model, as in "nvidia/gpu/Tesla T4".');
    reporter.check((device.Count ?? 1) >= 1, device, "Count", "a device's count must be at least 1.");
  }
}
