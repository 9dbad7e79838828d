import { randomUUID } from "node:crypto";
import { chmodSync, closeSync, constants, fstatSync, openSync, renameSync } from "node:fs";
import { join } from "node:path";
import { errnoOf } from "@cgwarden/core/util";
import { openFolder } from "../../allocdir/no-follow.ts";
import { messageOf, UserError } from "../../model/errors.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";

export const SOCKET_NAME = "api.sock";

const O_PATH = 0o10000000;
/** The folder says who may come near it, and a request needs a token. */
const ANY_USER = 0o666;

/**
 * Serves the Task API in the task's `secrets`, and gives what closes it. It is bound by way of the folder's descriptor,
 * as a socket's path may have only 108 bytes, and under a name of its own, which is the one that closing unlinks.
 */
export async function openSocket(context: FeatureContext, taskDirectory: string): Promise<() => Promise<void>> {
  const descriptors: number[] = [];
  const held = (descriptor: number): string => {
    descriptors.push(descriptor);
    return `/proc/self/fd/${descriptor}`;
  };
  let close: (() => Promise<void>) | undefined;
  try {
    const secrets = held(openFolder(`${held(openFolder(taskDirectory))}/secrets`));
    const draft = `${secrets}/.${randomUUID()}`;
    close = await context.serveTaskApi(draft);
    // A running task can put a link in its place.
    const socket = openSync(draft, O_PATH | constants.O_NOFOLLOW);
    const path = held(socket);
    const found = fstatSync(socket);
    if (!found.isSocket() || found.nlink !== 1) throw new Error("something else has taken its place");
    chmodSync(path, ANY_USER);
    renameSync(draft, `${secrets}/${SOCKET_NAME}`);
    return close;
  } catch (error) {
    await close?.();
    const path = join(taskDirectory, "secrets", SOCKET_NAME);
    throw new UserError(`cannot serve the Task API at ${path}: ${errnoOf(error) ?? messageOf(error)}`, {
      cause: error,
    });
  } finally {
    for (const descriptor of descriptors) closeSync(descriptor);
  }
}
