import { lstatSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { unescape as decode } from "node:querystring";
import { type ArtifactSource, type Checksum, readArtifactSource } from "@cgwarden/jobspec/internal";
import { type Order, TREE } from "../order.ts";
import { findChecksum, verify } from "./checksum.ts";
import { clone } from "./git.ts";
import { download } from "./http.ts";
import { findSubdir, finishTree } from "./tree.ts";
import { unpack } from "./unpack.ts";

const [FILE, WHOLE, SUMS] = ["download", "whole", "sums"];
const LONGEST_SUMS_BYTES = 16 * 2 ** 20;

/** Leaves the artifact in `TREE`. */
export async function obtain(order: Order, knownHosts: string): Promise<void> {
  const { source, mode } = order;
  if (source.protocol === "git" && !source.archive && mode !== "file") {
    if (source.checksum) throw new Error("a repository has no checksum. Name a commit as its ref");
    await clone(order, WHOLE, knownHosts);
  } else await obtainFile(order, knownHosts);
  renameSync(findSubdir(WHOLE, source.subdir), TREE);
  await finishTree(TREE, order.limits.allowsAnyLink);
}

async function obtainFile(order: Order, knownHosts: string): Promise<void> {
  const { source, mode, fileName } = order;
  const { archive, subdir } = source;
  const path = pathOf(source);
  const name = fileName ?? source.filename ?? path.slice(path.lastIndexOf("/") + 1);
  if (subdir && (!archive || fileName))
    throw new Error('"//" picks a folder of an archive or a repository, and this is one file');
  if (!archive && (mode === "dir" || /^\.{0,2}$/.test(name)))
    throw new Error('HTTP gives no folders. Name a file, set mode = "file", or say in the option archive what it is');
  const checksum = await checksumOf(order, knownHosts);
  await fetchFile(order, FILE, knownHosts);
  if (checksum) await verify(FILE, checksum);
  mkdirSync(WHOLE);
  if (archive) {
    const plainName = fileName ?? source.filename ?? (basename(name, `.${archive}`) || FILE);
    await unpack({ file: FILE, kind: archive, folder: WHOLE, plainName, isSingle: mode === "file" }, order.limits);
  } else {
    mkdirSync(dirname(join(WHOLE, name)), { recursive: true });
    renameSync(FILE, join(WHOLE, name));
  }
}

/** Of a git source, the last name is a file of the repository before it. */
async function fetchFile(order: Order, file: string, knownHosts: string): Promise<void> {
  if (order.source.protocol === "http") return download(order, file);
  const [url, name, folder] = [new URL(order.source.url), basename(pathOf(order.source)), `${file}.git`];
  url.pathname = dirname(url.pathname);
  await clone({ ...order, source: { ...order.source, url: url.href } }, folder, knownHosts);
  if (!lstatSync(join(folder, name), { throwIfNoEntry: false })?.isFile())
    throw new Error(`the repository has no plain file ${JSON.stringify(name)}`);
  renameSync(join(folder, name), file);
}

async function checksumOf(order: Order, knownHosts: string): Promise<Checksum | undefined> {
  const { checksum, url } = order.source;
  if (!checksum || !("file" in checksum)) return checksum;
  try {
    const source = readArtifactSource(checksum.file);
    const headers = new URL(source.url).origin === new URL(url).origin ? order.headers : {};
    const limits = { ...order.limits, httpMaxBytes: LONGEST_SUMS_BYTES };
    await fetchFile({ ...order, source, headers, limits }, SUMS, knownHosts);
    return findChecksum(readFileSync(SUMS, "utf8"), pathOf(order.source), pathOf(source));
  } catch (error) {
    throw new Error(`cannot use its checksum file: ${(error as Error).message}`);
  }
}

function pathOf({ url }: ArtifactSource): string {
  return decode(new URL(url).pathname);
}
