import { existsSync, realpathSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { JavaConfig } from "../../config/java-settings.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";

export interface JavaFacts {
  readonly problem?: string | undefined;
  readonly attributes?: Readonly<Record<string, string>> | undefined;
  /** Tells which installation they are of. */
  readonly stamp?: string;
  readonly retryAtMs?: number;
}

const known = new WeakMap<FeatureContext, JavaFacts>();

/** The program itself, past the links that choose among installations. */
export function findJava({ searchPath = "" }: JavaConfig): string | undefined {
  const folders = searchPath.split(":").filter((folder) => folder.startsWith("/"));
  const found = folders.map((folder) => join(folder, "java")).find((path) => existsSync(path));
  return found && realpathSync(found);
}

/** The installation that holds `program`, unless that is a lone script. */
export function javaHomeOf(program: string): string | undefined {
  const home = dirname(dirname(program));
  return existsSync(join(home, "release")) && home !== "/" ? home : undefined;
}

/** The first probe starts no JVM: it answers with what an earlier agent found. A later one asks, once for each `java`. */
export async function probeJava(context: FeatureContext, signal?: AbortSignal): Promise<JavaFacts> {
  const { config, stateDir, clock } = context;
  const note = join(stateDir, "java.json");
  try {
    const program = findJava(config.java);
    if (!program) return { problem: "no java on the agent's PATH" };
    const stamp = `${program} ${statSync(program).ctimeMs}`;
    let facts = known.get(context);
    if (!facts && !config.java.isVersionAwaited) facts = await readNote(note);
    else if (facts?.stamp !== stamp || clock.now() >= (facts.retryAtMs ?? Infinity))
      facts = await (await import("./java-version.ts")).askVersion({ program, stamp, note }, clock.now(), signal);
    known.set(context, facts);
    return facts;
  } catch (error) {
    return { problem: `cannot examine java: ${error}` };
  }
}

function readNote(path: string): Promise<JavaFacts> {
  return readFile(path, "utf8")
    .then((text) => ({ ...JSON.parse(text) }))
    .catch(() => ({}));
}
