import { closeSync, existsSync, fchmodSync, fchownSync, mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { lookupUser } from "@cgwarden/launcher";
import { folderName } from "../model/task-names.ts";
import type { AllocationFolders, TaskFolder } from "../ports/folders.ts";
import type { TaskHost } from "../ports/task-host.ts";
import { readSmallFile } from "./confined.ts";
import { makeFolder, type Owner, openFolder, replaceFile } from "./no-follow.ts";
import { removeTree } from "./remove-tree.ts";

const OPEN_TO_ALL = 0o777;
const READABLE = 0o755;
const PRIVATE = 0o700;
const DEFAULT_SECRETS_MB = 16;
const STICKY = 0o1000;

/** No task's folder can have this name, as `%` is escaped there. */
const ARRIVING = "%arriving";

interface Layout {
  readonly owner: Owner | undefined;
  readonly secretsMode: number;
}

/** Nomad's layout under `root`. A task's own folders belong to its user, where Nomad opens them to everyone. */
export function createFolders(
  root: string,
  host: Pick<TaskHost, "mountSecrets" | "unmountSecrets">,
): AllocationFolders {
  mkdirSync(root, { recursive: true, mode: 0o711 });
  const pathOf = (allocationId: string): string => join(root, folderName(allocationId));
  const secretsOf = (allocationId: string, task: string): string =>
    join(pathOf(allocationId), folderName(task), "secrets");

  async function layOut(allocationId: string, { task, user, anyUser }: TaskFolder): Promise<Layout> {
    const owner = await ownerFor(user);
    // Folders that any user of a container may write to lie in one that no user of the host may enter.
    const [ownMode, localMode, secretsMode] = anyUser
      ? [PRIVATE, OPEN_TO_ALL, OPEN_TO_ALL]
      : [READABLE, READABLE, PRIVATE];
    const own = folderName(task);
    const layout: [string, number, Owner?][] = [
      ["", READABLE],
      // Sticky, so that no task can put a link in the place of the three below.
      ["alloc", STICKY | OPEN_TO_ALL],
      ["alloc/logs", READABLE],
      ["alloc/data", OPEN_TO_ALL],
      ["alloc/tmp", OPEN_TO_ALL],
      [own, ownMode, owner],
      [`${own}/local`, localMode, owner],
      [`${own}/secrets`, secretsMode, owner],
      [`${own}/tmp`, STICKY | OPEN_TO_ALL, owner],
    ];
    // No task can change what is above the last name of each path, and the last is never followed.
    for (const [path, mode, folderOwner] of layout)
      closeSync(makeFolder(join(pathOf(allocationId), path), mode, folderOwner));
    return { owner, secretsMode };
  }

  async function takeData(allocationId: string, folders: readonly TaskFolder[], source: string): Promise<void> {
    for (const folder of folders) await layOut(allocationId, folder);
    const { moveData } = await import("./move-data.ts");
    moveData(
      source,
      pathOf(allocationId),
      folders.map(({ task }) => task),
    );
  }

  return {
    pathOf,
    async inherit(allocationId, folders, fromId) {
      const isThere = existsSync(pathOf(fromId));
      if (isThere) await takeData(allocationId, folders, pathOf(fromId));
      return isThere;
    },
    async unpack(allocationId, folders, fromId, archive) {
      const { unpackData } = await import("./archive.ts");
      closeSync(makeFolder(pathOf(allocationId), READABLE));
      const draft = join(pathOf(allocationId), ARRIVING);
      await unpackData(archive, draft, fromId)
        .then(() => takeData(allocationId, folders, draft))
        .finally(() => removeTree(draft));
    },
    async build(allocationId, folder) {
      const { task, isolated, secretsMB } = folder;
      const { owner, secretsMode } = await layOut(allocationId, folder);
      if (!isolated) return;
      await host.mountSecrets(secretsOf(allocationId, task), secretsMB || DEFAULT_SECRETS_MB);
      const secrets = openFolder(secretsOf(allocationId, task));
      try {
        if (owner) fchownSync(secrets, owner.uid, owner.gid);
        fchmodSync(secrets, secretsMode);
      } finally {
        closeSync(secrets);
      }
    },
    async write(allocationId, { user }, files) {
      const owner = await ownerFor(user);
      for (const { path, content, mode, uid, gid } of files) {
        const fileOwner = { uid: uid ?? owner?.uid ?? -1, gid: gid ?? owner?.gid ?? -1 };
        const place = { base: pathOf(allocationId), folders: dirname(path), name: basename(path), owner };
        replaceFile(place, content, mode, fileOwner);
      }
    },
    read: (allocationId, { task }, path) => readSmallFile(pathOf(allocationId), path, folderName(task)),
    async release(allocationId, { task, isolated }) {
      if (isolated) await host.unmountSecrets(secretsOf(allocationId, task));
    },
    remove: (allocationId) => removeTree(pathOf(allocationId)),
  };
}

/** Only root can give files away; anyone else's task runs as the agent's user or not at all. */
async function ownerFor(user: string | undefined): Promise<Owner | undefined> {
  return user !== undefined && process.getuid?.() === 0 ? await lookupUser(user) : undefined;
}
