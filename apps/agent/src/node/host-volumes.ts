import { statSync } from "node:fs";
import { errnoOf } from "@cgwarden/core/util";
import type { VolumeConfig } from "../config/volume-settings.ts";
import { UserError } from "../model/errors.ts";

/** As in Nomad, a node offers no volume that it lacks. */
export function requireHostVolumes(volumes: VolumeConfig): VolumeConfig {
  for (const [name, { path }] of Object.entries(volumes)) {
    try {
      statSync(path);
    } catch (cause) {
      const problem = `Cannot use ${path} for host_volume ${JSON.stringify(name)} (${errnoOf(cause)})`;
      throw new UserError(`${problem}. Make the folder or mount its disk, or remove the block.`, { cause });
    }
  }
  return volumes;
}
