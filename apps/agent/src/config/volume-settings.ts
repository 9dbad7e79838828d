export type VolumeConfig = Readonly<Record<never, never>>;

export const defaultVolumeConfig: VolumeConfig = {};

export const VOLUME_READERS = {} as const;

export const VOLUME_IGNORED: readonly string[] = ["client.host_volume"];

type VolumeSettings = { [P in keyof typeof VOLUME_READERS]?: ReturnType<(typeof VOLUME_READERS)[P]> };

export function buildVolume(_settings: VolumeSettings): VolumeConfig {
  return defaultVolumeConfig;
}
