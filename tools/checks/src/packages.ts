import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { repoRoot } from "@cgwarden/vm/host";

export interface Published {
  readonly folder: string;
  readonly name: string;
  readonly dependencies: readonly string[];
  /** Those that a user installs only for testing. */
  readonly peers: readonly string[];
  /** Each import path, with its built declarations. */
  readonly entries: readonly { readonly specifier: string; readonly types: string }[];
}

interface Manifest {
  readonly name: string;
  readonly dependencies?: Record<string, string>;
  readonly peerDependencies?: Record<string, string>;
  readonly exports?: Record<string, { import: { types: string } }>;
}

export function readPublished(folder: string): Published {
  const {
    name,
    dependencies = {},
    peerDependencies = {},
    exports = {},
  }: Manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const entries = Object.entries(exports).map(
    ([
      path,
      {
        import: { types },
      },
    ]) => ({
      specifier: name + path.slice(1),
      types: join(folder, types),
    }),
  );
  return { folder, name, dependencies: Object.keys(dependencies), peers: Object.keys(peerDependencies), entries };
}

export function libraries(): Published[] {
  return readdirSync(join(repoRoot, "packages")).map((name) => readPublished(join(repoRoot, "packages", name)));
}
