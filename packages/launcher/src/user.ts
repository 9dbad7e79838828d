import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import type { LaunchOptions, UserIds } from "@cgwarden/core/launch";
import { LaunchError } from "@cgwarden/core/launch";

export interface User extends Required<UserIds> {
  /** Both are absent for a uid that has no account. */
  readonly name?: string;
  readonly home?: string;
}

/** One more than this is -1, which `setresuid` takes to mean "stay root". */
const LARGEST_ID = 2 ** 32 - 2;
const LOOKUP_TIMEOUT_MS = 10_000;

export function isId(value: number): boolean {
  return Number.isInteger(value) && value >= 0 && value <= LARGEST_ID;
}

/** Resolves `name`, `uid`, `name:group` or `uid:gid` from `/etc`, or else through NSS (LDAP, sssd). */
export async function lookupUser(spec: string): Promise<User> {
  const [userKey = "", groupKey, ...rest] = spec.split(":");
  const unknown = (what: string, key: string): LaunchError =>
    new LaunchError(`this host has no ${what} ${JSON.stringify(key)}`, { code: "EINVAL" });
  if (rest.length > 0) throw unknown("user", spec);

  const local = findEntry("passwd", userKey);
  const account = local ?? (isNumber(userKey) ? undefined : await askNss("passwd", userKey));
  const uid = toId(account?.[2] ?? userKey);
  if (uid === undefined) throw unknown("user", userKey);

  let gid = toId(account?.[3] ?? userKey);
  if (groupKey !== undefined) {
    gid = toId(groupKey) ?? toId((findEntry("group", groupKey) ?? (await askNss("group", groupKey)))?.[2] ?? "");
  }
  if (gid === undefined) throw unknown("group", groupKey ?? userKey);
  if (account === undefined) return { uid, gid, groups: [gid] };

  const [name = "", , , , , home = "/"] = account;
  const others = local ? localGroupsOf(name) : ((await output("id", ["-G", "--", name]))?.split(" ") ?? []);
  return { uid, gid, groups: [...new Set([gid, ...others.flatMap((id) => toId(id) ?? [])])], name, home };
}

function isNumber(text: string): boolean {
  return /^\d+$/.test(text);
}

function toId(text: string): number | undefined {
  return isNumber(text) && isId(Number(text)) ? Number(text) : undefined;
}

function entries(database: "passwd" | "group"): string[][] {
  try {
    return readFileSync(`/etc/${database}`, "utf8")
      .split("\n")
      .map((line) => line.split(":"))
      .filter((fields) => fields.length >= 4);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return [];
    throw error;
  }
}

function findEntry(database: "passwd" | "group", key: string): string[] | undefined {
  return entries(database).find((fields) => fields[isNumber(key) ? 2 : 0] === key);
}

function localGroupsOf(name: string): string[] {
  return entries("group").flatMap(([, , gid = "", members = ""]) => (members.split(",").includes(name) ? [gid] : []));
}

async function askNss(database: "passwd" | "group", key: string): Promise<string[] | undefined> {
  if (key === "" || key.includes("\0")) return undefined;
  const fields = (await output("getent", ["--", database, key]))?.split(":");
  // getent also reads "+0" and " 0" as numbers.
  return fields?.[0]?.toLowerCase() === key.toLowerCase() ? fields : undefined;
}

function output(command: string, args: readonly string[]): Promise<string | undefined> {
  return new Promise((resolve) => {
    execFile(command, args, { timeout: LOOKUP_TIMEOUT_MS }, (error, text) => resolve(error ? undefined : text.trim()));
  });
}

/** The ids that Node's `uid` and `gid` mean. */
export function idsOf({ uid, gid }: Pick<LaunchOptions, "uid" | "gid">): UserIds | undefined {
  if (uid === undefined && gid === undefined) return undefined;
  const ownUid = process.geteuid?.() as number;
  if (uid === undefined || uid === ownUid) return { uid: ownUid, gid: gid ?? (process.getegid?.() as number) };
  return { uid, gid: gid ?? toId(findEntry("passwd", `${uid}`)?.[3] ?? "") ?? uid };
}
