import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { repoRoot } from "@cgwarden/vm/host";

export interface Example {
  /** `<README>:<line of the fence>` */
  readonly name: string;
  readonly code: string;
  /** `kernel` runs in a guest; `no-run` needs something that a test cannot give, and is only compiled. */
  readonly mode: "hermetic" | "kernel" | "no-run";
  /** From an `output` block that follows it. */
  readonly output?: string;
}

export function parseExamples(file: string, markdown: string): Example[] {
  const blocks = [...markdown.matchAll(/^```(\S*) *(.*)\n([\s\S]*?)^```$/gm)];
  return blocks.flatMap((block, index) => {
    const [, language, mark = "", code = ""] = block;
    if (language !== "ts" && language !== "typescript") return [];
    const name = `${file}:${markdown.slice(0, block.index).split("\n").length}`;
    const mode = mark === "" ? "hermetic" : mark;
    if (mode !== "hermetic" && mode !== "kernel" && mode !== "no-run") {
      throw new Error(`${name}: an example is marked "kernel", "no-run" or not at all, not "${mark}"`);
    }
    if (mode === "hermetic" && /\b(systemPorts\(|(open|migrate)Cgroups\((?![^;]*\b(ports|backend)\b))/.test(code)) {
      throw new Error(`${name}: this example opens real cgroups, so its fence must say "ts kernel"`);
    }
    const next = blocks[index + 1];
    return [{ name, code, mode, output: next?.[1] === "output" ? next[3] : undefined }];
  });
}

export function readmeExamples(): Example[] {
  return ["README.md", ...readdirSync(join(repoRoot, "packages")).map((name) => `packages/${name}/README.md`)]
    .filter((file) => existsSync(join(repoRoot, file)))
    .flatMap((file) => parseExamples(file, readFileSync(join(repoRoot, file), "utf8")));
}

/** Writes an example into this package, from where every library package resolves. */
export function writeExample({ name, code }: Example): string {
  const folder = join(import.meta.dirname, "../.examples");
  mkdirSync(folder, { recursive: true });
  const path = join(folder, `${name.replace(/\W+/g, "-")}.ts`);
  writeFileSync(path, code);
  return path;
}
