import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { build, type Plugin } from "esbuild";
import { repoRoot } from "../paths.ts";
import { UsageError } from "../programs.ts";

/** Packages that find files of their own at run time, and so must stay where they are installed. */
const unbundled = /^(koffi|lmdb|esbuild|typescript|playwright-core)(\/|$)/;

const keepInstalled: Plugin = {
  name: "keep-installed",
  setup(builder) {
    builder.onResolve({ filter: unbundled }, async ({ path, kind, resolveDir, pluginData }) => {
      if (pluginData === keepInstalled) return undefined;
      const found = await builder.resolve(path, { kind, resolveDir, pluginData: keepInstalled });
      return { path: found.path, errors: found.errors, external: true };
    });
  },
};

/** `import.meta` keeps meaning the source file, so that fixtures and `createRequire` work as they do unbundled. */
const keepImportMeta: Plugin = {
  name: "keep-import-meta",
  setup(builder) {
    builder.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const meta: Record<string, string> = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path) };
      const contents = readFileSync(path, "utf8").replace(/\bimport\.meta\.(url|filename|dirname)\b/g, (_, key) =>
        JSON.stringify(meta[key]),
      );
      return { contents, loader: "ts" };
    });
  },
};

/** Bundles a program from source into one file under `outDir`: a guest loads many small modules slowly. */
export async function bundle(path: string, outDir: string): Promise<string> {
  const outfile = join(outDir, relative(repoRoot, path).replace(/\.ts$/, ".mjs"));
  await build({
    entryPoints: [path],
    outfile,
    absWorkingDir: repoRoot,
    bundle: true,
    platform: "node",
    format: "esm",
    target: "node20",
    conditions: ["@cgwarden/source"],
    mainFields: ["module", "main"],
    sourcemap: true,
    sourcesContent: false,
    logLevel: "silent",
    banner: { js: `const require = process.getBuiltinModule("module").createRequire(${JSON.stringify(path)});` },
    // The reporter is such a bundle too, and loads while the test file is still setting up.
    footer: { js: `if (process.argv[1] === ${JSON.stringify(outfile)}) globalThis.cgwardenFileLoaded = true;` },
    plugins: [keepInstalled, keepImportMeta],
  });
  return outfile;
}

/** Bundles a test, and the `*.child.ts` programs beside it that it names. */
export async function bundleWithChildren(path: string, outDir: string): Promise<string> {
  const outfile = await bundle(path, outDir);
  const code = readFileSync(outfile, "utf8");
  const children = readdirSync(dirname(path)).filter((name) => name.endsWith(".child.ts") && code.includes(name));
  await Promise.all(children.map((name) => bundle(join(dirname(path), name), outDir)));
  return outfile;
}

/** Builds the CLI if one of the bundles still names it after tree shaking. */
export function buildCliFor(bundles: Iterable<string>): void {
  if (![...bundles].some((path) => readFileSync(path, "utf8").includes("dist/cli.js"))) return;
  const args = ["run", "build", "--filter=cgwarden", "--output-logs=errors-only"];
  const env = { ...process.env, TURBO_TELEMETRY_DISABLED: "1" };
  const result = spawnSync(join(repoRoot, "node_modules/.bin/turbo"), args, { cwd: repoRoot, env, encoding: "utf8" });
  if (result.status !== 0) throw new UsageError(`the CLI does not build:\n${result.stdout}${result.stderr}`);
}
