import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findProgram, shellQuote } from "../programs.ts";
import { cpio } from "./cpio.ts";
import { moduleSets } from "./kernel.ts";
import type { Layout } from "./layouts.ts";

export interface Share {
  readonly folder: string;
  readonly access: "ro" | "rw";
}

export interface InitrdContents {
  readonly kernelDir: string;
  readonly layout: Layout;
  /** In mounting order; the index makes the 9p tag. */
  readonly shares: readonly Share[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  readonly script: string;
}

export function buildInitrd({ kernelDir, layout, shares, cwd, env, script }: InitrdContents): Buffer {
  const bootFile = (name: string): Buffer => readFileSync(join(import.meta.dirname, "../../boot", name));
  const exported = Object.entries(env).map(([name, value]) => `export ${name}=${shellQuote(value)}\n`);
  const files = new Map<string, string | Buffer>([
    ["init", bootFile("init.sh")],
    ["layouts.sh", bootFile("layouts.sh")],
    ["bin/busybox", readFileSync(findProgram("busybox", "busybox-static"))],
    ["settings", `layout=${layout} node=${shellQuote(process.execPath)}\n`],
    ["shares", shares.map(({ folder, access }, index) => `share${index} ${access} ${folder}\n`).join("")],
    ["payload/main.sh", bootFile("main.sh")],
    ["payload/tidy.sh", bootFile("tidy.sh")],
    ["payload/environment.sh", `${exported.join("")}cd ${shellQuote(cwd)}\n`],
    ["payload/script.sh", script],
  ]);
  for (const set of Object.keys(moduleSets)) {
    for (const name of readdirSync(join(kernelDir, set))) {
      files.set(`modules/${set}/${name}`, readFileSync(join(kernelDir, set, name)));
    }
  }
  return cpio(files, ["new", "modules/ext4"]);
}
