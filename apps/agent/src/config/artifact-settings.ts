import type { Data } from "@cgwarden/hcl";
import { quote } from "@cgwarden/hcl/internal";
import { over } from "./over.ts";
import * as read from "./readers.ts";

/** The `client` block's `artifact`. A limit of 0 is none. */
export interface ArtifactConfig {
  readonly httpTimeoutMs: number;
  readonly httpMaxBytes: number;
  readonly gitTimeoutMs: number;
  readonly unpackedMaxFiles: number;
  readonly unpackedMaxBytes: number;
  /** An artifact may hold symbolic links that lead out of it. */
  readonly allowsAnyLink: boolean;
  /** The agent's variables that a download gets, beside those for proxies. */
  readonly passedEnv: readonly string[];
}

export const defaultArtifactConfig: ArtifactConfig = {
  httpTimeoutMs: 30 * 60_000,
  httpMaxBytes: 100e9,
  gitTimeoutMs: 30 * 60_000,
  unpackedMaxFiles: 4096,
  unpackedMaxBytes: 100e9,
  allowsAnyLink: false,
  passedEnv: [],
};

export const ARTIFACT_READERS = {
  "client.artifact.http_read_timeout": read.milliseconds,
  "client.artifact.http_max_size": bytes,
  "client.artifact.git_timeout": read.milliseconds,
  "client.artifact.decompression_file_count_limit": read.count,
  "client.artifact.decompression_size_limit": bytes,
  "client.artifact.disable_artifact_inspection": read.bool,
  "client.artifact.set_environment_variables": read.text,
} as const;

export const ARTIFACT_IGNORED: readonly string[] = [
  ...["gcs_timeout", "hg_timeout", "s3_timeout", "disable_filesystem_isolation", "filesystem_isolation_extra_paths"],
].map((name) => `client.artifact.${name}`);

type ArtifactSettings = { [P in keyof typeof ARTIFACT_READERS]?: ReturnType<(typeof ARTIFACT_READERS)[P]> };

export function buildArtifact(settings: ArtifactSettings): ArtifactConfig {
  return over(defaultArtifactConfig, {
    httpTimeoutMs: settings["client.artifact.http_read_timeout"],
    httpMaxBytes: settings["client.artifact.http_max_size"],
    gitTimeoutMs: settings["client.artifact.git_timeout"],
    unpackedMaxFiles: settings["client.artifact.decompression_file_count_limit"],
    unpackedMaxBytes: settings["client.artifact.decompression_size_limit"],
    allowsAnyLink: settings["client.artifact.disable_artifact_inspection"],
    passedEnv: settings["client.artifact.set_environment_variables"]?.split(/[\s,]+/).filter(Boolean),
  });
}

function bytes(data: Data): number {
  const text = read.text(data).trim();
  const [, amount, prefix = "", binary] = /^(\d+(?:\.\d+)?)\s*(?:([kmgtpe])(i)?)?b?$/.exec(text.toLowerCase()) ?? [];
  if (!amount) throw new read.BadSetting(`must be a size such as "500MB" or "2GiB", not ${quote(text)}.`);
  return Math.ceil(Number(amount) * (binary ? 1024 : 1000) ** (prefix ? "kmgtpe".indexOf(prefix) + 1 : 0));
}
