import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { repoRoot } from "@cgwarden/vm/host";
import type { Published } from "../packages.ts";
import { addPackages, install, must } from "./tools.ts";

const binary = (name: string): string => join(import.meta.dirname, "../../node_modules/.bin", name);

export async function lintTarball(tarball: string, hasTypes: boolean): Promise<void> {
  await must([binary("publint"), "--strict", tarball]);
  if (hasTypes) await must([binary("attw"), "--profile", "node16", "--no-definitely-typed", tarball]);
}

/** It brings only its own dependencies, compiles strictly, and imports without koffi or a look at the kernel. */
export async function checkLibrary(
  library: Published,
  all: readonly Published[],
  tarballs: ReadonlyMap<string, string>,
  nodes: Readonly<Record<"20" | "24", string>>,
): Promise<void> {
  const others = [...tarballs]
    .filter(([name]) => name !== library.name && !library.peers.includes(name))
    .map(([name, path]) => [name, `file:${path}`]);
  const folder = await install(tarballs.get(library.name) ?? "", Object.fromEntries(others));
  const needed = closure(library, all);
  const installed = readdirSync(join(folder, "node_modules/@cgwarden")).map((name) => `@cgwarden/${name}`);
  assert.deepEqual(installed, [...needed].filter((name) => name.startsWith("@cgwarden/")).sort());
  assert.equal(existsSync(join(folder, "node_modules/koffi")), needed.has("koffi"));

  if (library.peers.length > 0)
    await addPackages(
      folder,
      library.peers.map((name) => tarballs.get(name) as string),
    );

  const imports = library.entries.map(({ specifier }, index) => `import * as entry${index} from "${specifier}";`);
  const uses = library.entries.map((_, index) => `console.log(Object.keys(entry${index}).length);`);
  writeFileSync(join(folder, "main.ts"), [...imports, ...uses].join("\n"));
  const types = ["--types", "node", "--typeRoots", join(repoRoot, "node_modules/@types")];
  await must(
    [
      join(repoRoot, "node_modules/.bin/tsc"),
      "--strict",
      "--module",
      "nodenext",
      "--target",
      "es2023",
      ...types,
      "main.ts",
    ],
    { cwd: folder },
  );
  const counts = await must([nodes[20], "main.js"], { cwd: folder });
  assert.match(counts, /^([1-9]\d*\n)+$/);
  const requires = library.entries.map(({ specifier }) => `console.log(Object.keys(require("${specifier}")).length);`);
  writeFileSync(join(folder, "main.cjs"), requires.join("\n"));
  // Before 20.19, Node could not require an ES module.
  for (const flags of [[], ["--no-experimental-require-module"]])
    assert.equal(await must([nodes[20], ...flags, "main.cjs"], { cwd: folder }), counts);
  checkReadme(join(folder, "node_modules", library.name));
  // Node's permission model refuses native addons, child processes, and any read outside the folder.
  await must([nodes[24], "--permission", `--allow-fs-read=${folder}`, "main.js"], { cwd: folder });
}

function closure(library: Published, all: readonly Published[]): Set<string> {
  const below = all
    .filter(({ name }) => library.dependencies.includes(name))
    .flatMap((used) => [...closure(used, all)]);
  return new Set([library.name, ...library.dependencies, ...below]);
}

/** A tarball's README is read away from the repository. */
export function checkReadme(folder: string): void {
  const links = readFileSync(join(folder, "README.md"), "utf8").match(/(?<=\]\()(?!https:|#)[^)#]+/g) ?? [];
  assert.deepEqual(
    links.filter((link) => link.startsWith("..") || !existsSync(join(folder, link))),
    [],
  );
}
