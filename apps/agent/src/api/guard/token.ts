import { closeSync, constants, fstatSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { errnoOf } from "@cgwarden/core/util";
import { UserError } from "../../model/errors.ts";
import { builtin } from "../../util/builtin.ts";

const SHORTEST_TOKEN = 16;

/** Reads the token at `path`, making it at first start. */
export function ensureToken(path: string): string {
  let descriptor: number;
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  } catch (error) {
    if (errnoOf(error) !== "ENOENT") throw error;
    return createToken(path);
  }
  try {
    const { mode, uid } = fstatSync(descriptor);
    const remedy = "Remove the file, and the next start makes a new token.";
    if (uid !== process.geteuid?.() || mode & 0o077) {
      throw new UserError(`The token in ${path} is open to other users, so it may be known to them. ${remedy}`);
    }
    const token = readFileSync(descriptor, "utf8").trim();
    if (token.length < SHORTEST_TOKEN || !/^[!-~]+$/.test(token)) {
      throw new UserError(`${path} must hold one word of at least ${SHORTEST_TOKEN} ASCII characters. ${remedy}`);
    }
    return token;
  } finally {
    closeSync(descriptor);
  }
}

function createToken(path: string): string {
  const token = builtin("node:crypto").randomUUID();
  const draft = `${path}.new`;
  rmSync(draft, { force: true });
  writeFileSync(draft, `${token}\n`, { mode: 0o600, flag: "wx", flush: true });
  renameSync(draft, path);
  return token;
}

export function isToken(offered: string, token: string): boolean {
  const [one, other] = [Buffer.from(offered), Buffer.from(token)];
  return one.length === other.length && builtin("node:crypto").timingSafeEqual(one, other);
}
