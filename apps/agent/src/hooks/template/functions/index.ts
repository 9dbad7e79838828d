import type { Functions } from "@cgwarden/gotemplate";
import { TABLES } from "./names.ts";

const LOADERS: Readonly<Record<keyof typeof TABLES, () => Promise<{ readonly functions: Functions }>>> = {
  catalogue: () => import("./catalogue.ts"),
  dates: () => import("./dates.ts"),
  encodings: () => import("./encodings.ts"),
  json: () => import("./json.ts"),
  lists: () => import("./lists.ts"),
  logic: () => import("./logic.ts"),
  maps: () => import("./maps.ts"),
  numbers: () => import("./numbers.ts"),
  paths: () => import("./paths.ts"),
  regex: () => import("./regex.ts"),
  scratch: () => import("./scratch.ts"),
  semver: () => import("./semver.ts"),
  strings: () => import("./strings.ts"),
  toml: () => import("./toml.ts"),
  words: () => import("./words.ts"),
  yaml: () => import("./yaml.ts"),
};

/** At least those of the named functions that need no outside data. They keep nothing between two renderings. */
export async function loadFunctions(names: Iterable<string>): Promise<Functions> {
  const wanted = new Set(names);
  const needed = Object.entries(LOADERS).filter(([table]) =>
    TABLES[table as keyof typeof TABLES].some((name) => wanted.has(name)),
  );
  const tables = await Promise.all(needed.map(([, load]) => load()));
  return Object.assign({}, ...tables.map(({ functions }) => functions));
}
