import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { errnoOf } from "@cgwarden/core/util";
import { UserError } from "../model/errors.ts";
import { dataFolders } from "./move-data.ts";
import { removeTree } from "./remove-tree.ts";

// GNU tar does the work, outside the agent's memory. It keeps names as bytes, and never writes outside its folder.

const LONGEST_COMPLAINT = 500;
/** Of a task on a lost node, which may still be writing. */
const FILES_CHANGED = 1;

/** An allocation's data as Nomad's clients send it. The last step throws unless the archive is whole. */
export async function* packData(directory: string, tasks: readonly string[]): AsyncGenerator<Buffer> {
  // Nomad's clients skip hard links.
  const flags = ["--format=gnu", "--numeric-owner", "--hard-dereference", "--null", "--no-unquote"];
  const tar = startTool(
    "tar",
    ["--create", "--file=-", ...flags, `--directory=${directory}`, "--files-from=-"],
    FILES_CHANGED,
  );
  tar.child.stdin?.end(
    dataFolders(directory, tasks)
      .map((path) => `./${path}\0`)
      .join(""),
  );
  try {
    yield* tar.child.stdout as Readable;
    await tar.done;
  } finally {
    tar.child.kill();
  }
}

/** Resolves once all of it is on the disk, in `folder`. What was there before goes. */
export async function unpackData(archive: Readable, folder: string, fromId: string): Promise<void> {
  await removeTree(folder);
  mkdirSync(folder, 0o700);
  const flags = ["--numeric-owner", "--preserve-permissions", "--ignore-zeros", "--warning=no-timestamp"];
  const tar = startTool("tar", ["--extract", "--file=-", ...flags, `--directory=${folder}`]);
  const [sent, unpacked] = await Promise.allSettled([
    pipeline(archive, tar.child.stdin as NodeJS.WritableStream),
    tar.done,
  ]);
  if (sent.status === "rejected" && !["EPIPE", "ERR_STREAM_PREMATURE_CLOSE"].includes(errnoOf(sent.reason) ?? ""))
    throw sent.reason;
  for (const step of [unpacked, sent]) if (step.status === "rejected") throw step.reason;
  // Nomad's way to say that it could not read everything, once it has answered 200.
  if (existsSync(join(folder, `NOMAD-${fromId}-ERROR.log`))) throw new Error("its node could not read all of it");
  await startTool("sync", ["--file-system", folder]).done;
}

function startTool(
  program: string,
  args: readonly string[],
  harmless = 0,
): { child: ChildProcess; done: Promise<void> } {
  const child = spawn(program, args, { env: { PATH: process.env.PATH } });
  let complaint = "";
  child.stdin.on("error", () => {});
  child.stderr.on("data", (text) => (complaint = `${complaint}${text}`.slice(0, LONGEST_COMPLAINT)));
  const done = once(child, "close").then(
    ([code, signal]) => {
      if (code !== 0 && code !== harmless)
        throw new Error(complaint.trim() || `${program} ended with ${signal ?? code}`);
    },
    (error: unknown) => {
      throw errnoOf(error) === "ENOENT" ? new UserError(`this host lacks GNU ${program}; install it`) : error;
    },
  );
  done.catch(() => {});
  return { child, done };
}
