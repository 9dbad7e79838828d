import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The licence of each installed package that one of `paths` lies in, as one text. */
export function licencesOf(paths) {
  const folders = new Set(paths.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...folders].map((folder) => {
    const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    if (file === undefined && !(license && author)) {
      throw new Error(
        `${name} is bundled, but has neither a licence file nor a licence and author in its package.json`,
      );
    }
    const text = file ? readFileSync(join(folder, file), "utf8").trim() : `${license}, by ${author.name ?? author}`;
    return `# ${name} ${version}\n\n${text}\n`;
  });
  return notices.sort().join("\n");
}
