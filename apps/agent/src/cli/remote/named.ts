import { statSync } from "node:fs";
import type { Named } from "../../api/registry.ts";
import { UserError } from "../../model/errors.ts";
import { ApiClient, unlessAbsent } from "./api-client.ts";
import { readPairs } from "./pairs.ts";
import { printFacts, printJson, printTable, say, type ViewOptions } from "./print.ts";
import type { ConnectionOptions } from "./settings.ts";

export type NamedKind = "namespace" | "node pool";

interface ApplyOptions extends ConnectionOptions {
  readonly description?: string;
  readonly meta?: readonly string[];
}

export async function listNamed(kind: NamedKind, options: ConnectionOptions & ViewOptions): Promise<void> {
  const all = await new ApiClient(options).get<Named[]>(`${routeOf(kind)}s`);
  if (options.json) return printJson(all);
  printTable(
    ["Name", "Description"],
    all.map(({ Name, Description }) => [Name, Description]),
  );
}

export async function showNamed(
  kind: NamedKind,
  name: string,
  options: ConnectionOptions & ViewOptions,
): Promise<void> {
  const named = await new ApiClient(options).get<Named>(pathOf(kind, name));
  if (options.json) return printJson(named);
  const meta = Object.entries(named.Meta ?? {}).map(([key, value]) => [`meta.${key}`, value] as const);
  printFacts([["Name", named.Name], ["Description", named.Description], ...meta]);
}

/** A file says all there is. With a name, what no flag mentions stays as it is. */
export async function applyNamed(kind: NamedKind, target: string, options: ApplyOptions): Promise<void> {
  const api = new ApiClient(options);
  const meta = readPairs("--meta", options.meta);
  const isFile = /[./]/.test(target) || statSync(target, { throwIfNoEntry: false })?.isFile();
  const base: Partial<Named> & { Name: string } = isFile
    ? (await import("./named-file.ts")).readNamedFile(kind, target)
    : ((await unlessAbsent(api.get<Named>(pathOf(kind, target)))) ?? { Name: target });
  const body = { ...base, Description: options.description ?? base.Description, Meta: { ...base.Meta, ...meta } };
  await api.write("PUT", pathOf(kind, base.Name), {}, body);
  say(`The ${kind} "${base.Name}" is applied.`);
}

export async function deleteNamed(kind: NamedKind, name: string, options: ConnectionOptions): Promise<void> {
  await new ApiClient(options).write("DELETE", pathOf(kind, name));
  say(`The ${kind} "${name}" is deleted.`);
}

function routeOf(kind: NamedKind): string {
  return kind.replace(" ", "/");
}

function pathOf(kind: NamedKind, name: string): string {
  if (/^\.{0,2}$/.test(name)) throw new UserError(`The ${kind} needs a name.`);
  return `${routeOf(kind)}/${encodeURIComponent(name)}`;
}
