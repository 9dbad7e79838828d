import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { findFiles, repoRoot } from "@cgwarden/vm";
import { dependencyProblems } from "./dependencies.ts";

const folders = findFiles("package.json", ["apps", "packages"])
  .map((path) => relative(repoRoot, dirname(path)))
  .filter((folder) => folder.split("/").length === 2);

const problems = folders.flatMap((folder) => {
  const root = join(repoRoot, folder);
  const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const files = new Map(
    [".ts", ".tsx"]
      .flatMap((ending) => findFiles(ending, [folder]))
      .map((path) => [relative(root, path), readFileSync(path, "utf8")]),
  );
  return dependencyProblems({ manifest, files }).map((problem) => `${folder}/${problem}`);
});

console.log(problems.length > 0 ? problems.join("\n") : `The imports of ${folders.length} packages are in order.`);
process.exitCode = problems.length > 0 ? 1 : 0;
