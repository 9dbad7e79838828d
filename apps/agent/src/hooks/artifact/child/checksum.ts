import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { basename, dirname, relative } from "node:path";
import { type Checksum, readChecksum } from "@cgwarden/jobspec/internal";

export async function verify(file: string, { algorithm, hex }: Checksum): Promise<void> {
  const hash = createHash(algorithm);
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  const found = hash.digest("hex");
  if (found !== hex) throw new Error(`the checksums do not match: its ${algorithm} is ${found}, not ${hex}`);
}

/** Reads a list in the style of GNU or BSD, or a lone sum. Both paths are those of URLs. */
export function findChecksum(list: string, path: string, listPath: string): Checksum {
  const names = [basename(path), relative(dirname(listPath), path), path];
  for (const line of list.split("\n").map((text) => text.trim())) {
    const bsd = /^(?<algorithm>\w+) \((?<name>.+)\) = (?<hex>\w+)$/.exec(line);
    const { algorithm, name, hex } = (bsd ?? /^(?<hex>[\da-f]{32,})(\s+[*?]?(?<name>.+))?$/i.exec(line))?.groups ?? {};
    if (hex && (name === undefined || names.includes(name.replace(/^\.\//, ""))))
      return readChecksum(algorithm ? `${algorithm}:${hex}` : hex);
  }
  throw new Error(`it has no line for ${JSON.stringify(names[0])}`);
}
