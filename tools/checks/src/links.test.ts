import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { repoRoot } from "@cgwarden/vm/host";
import { expect, test } from "vitest";
import { anchorsOf, relativeLinks } from "./links.ts";

const read = (path) => readFileSync(join(repoRoot, path), "utf8");
const find = (...patterns) => globSync(patterns, { cwd: repoRoot });
const manual = find("docs/**/*.md");

function resolves(target) {
  const [path, anchor] = target.split("#");
  return existsSync(join(repoRoot, path)) && (anchor === undefined || anchorsOf(read(path)).includes(anchor));
}

test("links are found outside code, and anchors are GitHub's", () => {
  const page =
    "## The agent's `vault` block\n[`a`](b.md#c) `d[0](e)` [f](https://g) ![h](i.png)\n```sh\n# j [k](l)\n```\n";
  expect([relativeLinks(page), anchorsOf(page)]).toEqual([["b.md#c", "i.png"], ["the-agents-vault-block"]]);
  expect(["README.md", "README.md#nowhere", "nothing.md"].map(resolves)).toEqual([true, false, false]);
});

test("every relative link leads to a file, and to a heading in it", () => {
  const broken = [...manual, ...find("*.md", "{apps,packages,tools}/*/*.md")].flatMap((page) =>
    relativeLinks(read(page))
      .filter((link) => !resolves(link.startsWith("#") ? page + link : join(dirname(page), link)))
      .map((link) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("every page that the source or a unit names exists", () => {
  const named = find("{apps,packages}/*/src/**/*.{ts,tsx}", "apps/agent/systemd/*").flatMap(
    (file) => read(file).match(/\bdocs\/[\w/-]+\.md(#[\w-]+)?/g) ?? [],
  );
  expect(named).toContain("docs/troubleshooting.md");
  expect(named.filter((target) => !resolves(target))).toEqual([]);
});

test("the README lists every page of the manual", () => {
  const listed = relativeLinks(read("README.md"));
  expect(manual.filter((page) => !listed.includes(page))).toEqual([]);
});
