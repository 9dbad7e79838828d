import { chmodSync, closeSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { interpolate } from "@cgwarden/jobspec";
import { type Artifact, artifactsOf, readArtifactSource } from "@cgwarden/jobspec/internal";
import { lookupUser } from "@cgwarden/launcher";
import { makeFolder, type Owner } from "../../allocdir/no-follow.ts";
import { removeTree } from "../../allocdir/remove-tree.ts";
import { confine } from "../../allocdir/task-path.ts";
import { messageOf, PassingError, UserError } from "../../model/errors.ts";
import { folderName } from "../../model/task-names.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";
import type { Additions, Hook, SavedState, TaskScope } from "../../ports/hook.ts";
import { readBootId } from "../../util/boot-id.ts";
import { fetchApart } from "./fetch-apart.ts";
import { install } from "./install.ts";
import { type Order, TREE } from "./order.ts";

const DOWNLOADING = { Type: "Downloading Artifacts", DisplayMessage: "Client is downloading artifacts", Details: {} };

/** Fetches each of a task's artifacts once, in order. */
export function loadArtifactHook({ config }: FeatureContext): (scope: TaskScope, saved: SavedState) => Hook {
  const bootId = readBootId();
  return (scope, saved) => ({
    async prestart(earlier, signal) {
      const done = (): string[] => (saved.get() as string[] | undefined) ?? [];
      let isAnnounced = false;
      for (const [index, artifact] of artifactsOf(scope.task).entries()) {
        try {
          const path = destinationOf(artifact, scope, earlier);
          // A reboot empties a tmpfs.
          const key = scope.folder.isolated && path.split("/")[1] === "secrets" ? `${index} ${bootId}` : `${index}`;
          if (done().includes(key)) continue;
          if (!isAnnounced) scope.emit(DOWNLOADING);
          isAnnounced = true;
          const order = { ...orderOf(artifact, path, scope, earlier), limits: config.client.artifact };
          const owner = artifact.Chown ? await hostUser(scope.folder.user ?? scope.task.User) : undefined;
          await deliver(order, order.fileName ? dirname(path) : path, owner, scope, signal);
          await saved.set([...done(), key]);
        } catch (error) {
          signal.throwIfAborted();
          throw reportFailure(artifact, error, scope);
        }
      }
      return {};
    },
  });
}

/** Relative to the allocation's folder. */
function destinationOf({ RelativeDest }: Artifact, scope: TaskScope, earlier: Additions): string {
  const path = confine(interpolate(RelativeDest, scope.variables(earlier, "host")), scope, "its destination");
  if (["alloc", folderName(scope.task.Name)].includes(path.split("/")[0] ?? "")) return path;
  throw new UserError("its destination is in neither the task's folder nor the shared alloc folder");
}

function orderOf(artifact: Artifact, path: string, scope: TaskScope, earlier: Additions): Omit<Order, "limits"> {
  const variables = scope.variables(earlier, "task");
  const filled = (map: Artifact["GetterHeaders"]): Record<string, string> =>
    Object.fromEntries(Object.entries(map ?? {}).map(([name, text]) => [name, interpolate(text, variables)]));
  const mode = artifact.GetterMode;
  if (mode === "file" && !path.includes("/")) throw new UserError('mode = "file" needs a file\'s name as destination');
  return {
    source: readArtifactSource(interpolate(artifact.GetterSource, variables), filled(artifact.GetterOptions)),
    mode,
    fileName: mode === "file" ? basename(path) : undefined,
    headers: filled(artifact.GetterHeaders),
    isInsecure: artifact.GetterInsecure,
  };
}

/** The child works in a folder of its own, and only a whole artifact leaves it. */
async function deliver(
  order: Order,
  folders: string,
  owner: Owner | undefined,
  scope: TaskScope,
  signal: AbortSignal,
): Promise<void> {
  const task = folderName(scope.task.Name);
  // No task's folder can have this name, and the file routes show nothing below `private`.
  const staging = join(scope.directory, `%artifact.${task}`);
  const workFolder = join(staging, "private");
  const user = await hostUser("nobody");
  await removeTree(staging);
  try {
    closeSync(makeFolder(staging, 0o711));
    closeSync(makeFolder(workFolder, 0o700, user));
    await fetchApart({ ...order, user }, workFolder, signal);
    chmodSync(staging, 0o700);
    await install(join(workFolder, TREE), { base: scope.directory, folders, owner, draft: `.artifact.${task}` });
  } finally {
    await removeTree(staging);
  }
}

/** Only root can become another user, or give files away. */
async function hostUser(name: string): Promise<Owner | undefined> {
  return name && process.getuid?.() === 0 ? await lookupUser(name) : undefined;
}

function reportFailure({ GetterSource }: Artifact, error: unknown, scope: TaskScope): Error {
  const shown = GetterSource.replace(/(?<=:\/\/)[^/]*@/, "").replace(/[?#].*/s, "");
  const message = `failed to download artifact ${JSON.stringify(shown)}: ${messageOf(error)}`;
  scope.emit({ Type: "Failed Artifact Download", DisplayMessage: message, Details: { download_error: message } });
  return error instanceof PassingError ? new PassingError(message) : new UserError(message);
}
