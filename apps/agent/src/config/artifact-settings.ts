export type ArtifactConfig = Readonly<Record<never, never>>;

export const defaultArtifactConfig: ArtifactConfig = {};

export const ARTIFACT_READERS = {} as const;

export const ARTIFACT_IGNORED: readonly string[] = ["client.artifact"];

type ArtifactSettings = { [P in keyof typeof ARTIFACT_READERS]?: ReturnType<(typeof ARTIFACT_READERS)[P]> };

export function buildArtifact(_settings: ArtifactSettings): ArtifactConfig {
  return defaultArtifactConfig;
}
