import { realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute } from "node:path";
import { errnoOf } from "@cgwarden/core/util";
import { fromBytes } from "@cgwarden/gotemplate";
import { readSmallFile } from "../../allocdir/confined.ts";
import { confine } from "../../allocdir/task-path.ts";
import { UserError } from "../../model/errors.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";
import type { TaskScope } from "../../ports/hook.ts";

/** What reads a `source`, or the argument of `file`. It throws at once for a path that is out of bounds. */
export function fileReader(
  { config, folders }: FeatureContext,
  scope: TaskScope,
  path: string,
): () => Promise<string | undefined> {
  const text = (bytes: Buffer | undefined): string | undefined => bytes && fromBytes(bytes);
  if (!isAbsolute(path) || path.startsWith(`${scope.directory}/`)) {
    const confined = confine(path, scope, "the file");
    return () => folders.read(scope.allocation.ID, scope.folder, confined).then(text);
  }
  if (config.client.template.disableSandbox) return () => readHostFile(path).then(text);
  throw new UserError(
    `the file ${JSON.stringify(path)} is outside the allocation's folder. Give a path from the task's folder, such as ` +
      "local/app.conf, or set disable_file_sandbox in the agent's client.template block",
  );
}

async function readHostFile(path: string): Promise<Buffer | undefined> {
  try {
    const real = await realpath(path);
    return await readSmallFile(dirname(real), basename(real));
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return undefined;
    throw error;
  }
}
