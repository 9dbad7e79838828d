// rdma, misc and the files that a caller names, which are the same on both versions.

import type { Limits, RdmaLimits } from "@cgwarden/core";
import { InvalidInputError } from "@cgwarden/core";
import { checkFileName, defined } from "@cgwarden/core/util";
import type { Cgroupfs } from "./cgroupfs.ts";
import type { ReaderOf } from "./features.ts";
import { parseLimit } from "./parse.ts";
import type { Setting } from "./settings.ts";

const RDMA_KEYS = { handles: "hca_handle", objects: "hca_object" } as const;

export const controllerOfFile = (file: string): string => file.slice(0, file.indexOf("."));

const rowsOf = (text: string | undefined): string[][] =>
  text ? text.split("\n").map((line) => line.trim().split(" ")) : [];

/** One line of a file that has a line for each name. */
function row(limit: string, path: string, name: string, cells: readonly string[]): Setting {
  const holds = (found: string): boolean =>
    rowsOf(found).some(([first, ...rest]) => first === name && cells.every((cell) => rest.includes(cell)));
  return { limit, path, value: [name, ...cells].join(" "), holds };
}

export function otherSettings(
  { rdma, misc, files }: Limits,
  directoryOf: (controller: string) => string | undefined,
): Setting[] {
  const pathOf = (file: string): string => `${directoryOf(controllerOfFile(file))}/${file}`;
  const settings: Setting[] = [];
  for (const [device, counts] of Object.entries(rdma ?? {})) {
    const cells = Object.entries(defined(counts ?? {})).map(
      ([key, count]) => `${RDMA_KEYS[key as keyof RdmaLimits]}=${count}`,
    );
    if (cells.length > 0) settings.push(row(`rdma.${device}`, pathOf("rdma.max"), device, cells));
  }
  for (const [name, count] of Object.entries(misc ?? {}))
    if (count !== undefined) settings.push(row(`misc.${name}`, pathOf("misc.max"), name, [`${count}`]));
  for (const [file, text] of Object.entries(files ?? {})) {
    for (const value of text?.split(/\r?\n/).filter((line) => line.trim()) ?? [])
      settings.push({
        limit: `files.${file}`,
        path: pathOf(file),
        value,
        isAdvice: true,
        reclaims: file.startsWith("memory."),
      });
  }
  return settings;
}

/** Only where the host has such a device or resource. */
export function readOtherLimits(readerOf: ReaderOf): Pick<Limits, "rdma" | "misc"> {
  const rdma = rowsOf(readerOf("rdma")?.("rdma.max")).map(([device, ...cells]) => {
    const count = (key: string): string => cells.find((cell) => cell.startsWith(key))?.slice(key.length + 1) ?? "max";
    return [device, { handles: parseLimit(count(RDMA_KEYS.handles)), objects: parseLimit(count(RDMA_KEYS.objects)) }];
  });
  const misc = rowsOf(readerOf("misc")?.("misc.max")).map(([name, count = "max"]) => [name, parseLimit(count)]);
  return {
    ...(rdma.length > 0 && { rdma: Object.fromEntries(rdma) }),
    ...(misc.length > 0 && { misc: Object.fromEntries(misc) }),
  };
}

/** Why the limit at `path` cannot be set, if it names what the host lacks. `sample` reads a cgroup of ours. */
export function otherRefusal(path: string, has: (file: string) => boolean, sample: ReaderOf): string | undefined {
  const section = controllerOfFile(path);
  const name = path.slice(section.length + 1);
  if (section === "files") return has(name) ? undefined : "cgroups have no such file on this host";
  if (section !== "rdma" && section !== "misc") return undefined;
  const known = Object.keys(readOtherLimits(sample)[section] ?? {});
  return known.includes(name) ? undefined : `this host has ${known.length > 0 ? `only ${known.join(", ")}` : "none"}`;
}

export function readNamedFile(
  fs: Cgroupfs,
  name: string,
  directoryOf: (controller: string) => string | undefined,
): string {
  checkFileName(name);
  const directory = directoryOf(controllerOfFile(name));
  if (directory !== undefined && (fs.exists(`${directory}/${name}`) || !fs.exists(directory)))
    return fs.read(`${directory}/${name}`);
  throw new InvalidInputError("control file", name, "this cgroup has no such file");
}
