import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const root = fileURLToPath(new URL(".", import.meta.url));

/** Writes the page into `folder`, and returns the paths of all that it bundled. */
export async function buildPage(folder) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: ["src/main.tsx", "src/styles/style.css", "src/icon.svg"],
    entryNames: "[name]-[hash]",
    outdir: "assets",
    loader: { ".svg": "copy" },
    format: "esm",
    target: "es2022",
    bundle: true,
    splitting: true,
    minify: true,
    metafile: true,
    write: false,
  });
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(join(folder, "assets"), { recursive: true });
  let page = readFileSync(join(root, "src/index.html"), "utf8");
  for (const { path, contents } of outputFiles) {
    const name = basename(path);
    writeFileSync(join(folder, "assets", name), contents);
    writeFileSync(join(folder, "assets", `${name}.gz`), gzipSync(contents));
    page = page.replace(`/ui/assets/${name.replace(/-\w+\./, ".")}`, `/ui/assets/${name}`);
  }
  writeFileSync(join(folder, "index.html"), page);
  return Object.keys(metafile.inputs).map((path) => join(root, path));
}
