import { posix } from "node:path";
import { quote } from "@cgwarden/hcl/internal";
import { BadSource, readArtifactSource, unsupportedScheme } from "../artifact-source.ts";
import type { Task } from "../job.ts";
import { artifactsOf } from "../task-data.ts";
import type { Reporter } from "./reporter.ts";

/** What Nomad would reject too. */
export function checkArtifacts(task: Task, reporter: Reporter): void {
  for (const artifact of artifactsOf(task)) {
    const { GetterSource, RelativeDest } = artifact;
    reporter.check(GetterSource, artifact, "GetterSource", "an artifact needs a source.");
    reporter.oneOf(artifact, "GetterMode", "an artifact's mode", ["any", "file", "dir"]);
    reporter.check(
      !`${posix.join("task", RelativeDest)}/`.startsWith("../"),
      artifact,
      "RelativeDest",
      `the destination ${quote(RelativeDest)} is outside the allocation's folder.`,
    );
  }
}

/** Sources that cgwarden cannot fetch, as far as that is known before their references are filled in. */
export function refuseArtifacts(task: Task, reporter: Reporter): void {
  for (const artifact of artifactsOf(task)) {
    const { GetterSource, GetterOptions } = artifact;
    if (!GetterSource || (GetterSource.includes("${") && !unsupportedScheme(GetterSource))) continue;
    const known = Object.entries(GetterOptions ?? {}).filter(([, value]) => !value.includes("${"));
    try {
      readArtifactSource(GetterSource, Object.fromEntries(known));
    } catch (error) {
      if (!(error instanceof BadSource)) throw error;
      reporter.report(artifact, undefined, `in an artifact, ${error.message}.`);
    }
  }
}
