import type { Data } from "@cgwarden/hcl";
import { quote } from "@cgwarden/hcl/internal";
import * as read from "./readers.ts";

/** The `host_volume` blocks, by name. */
export type VolumeConfig = Readonly<Record<string, { readonly path: string; readonly readOnly: boolean }>>;

export const defaultVolumeConfig: VolumeConfig = {};

export const VOLUME_READERS = { "client.host_volume": hostVolumes } as const;

export const VOLUME_IGNORED: readonly string[] = [];

export function buildVolume(settings: { "client.host_volume"?: VolumeConfig }): VolumeConfig {
  return settings["client.host_volume"] ?? defaultVolumeConfig;
}

function hostVolumes(data: Data): VolumeConfig {
  return read.namedBlocks(data, 'host_volume "data"', ["path", "read_only"], (field, name) => {
    const path = read.path(field("path"));
    if (!path) throw new read.BadSetting(`${quote(name)} needs a path.`);
    return { path, readOnly: read.text(field("read_only")) !== "" && read.bool(field("read_only")) };
  });
}
