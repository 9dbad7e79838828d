import { posix } from "node:path";

/**
 * The folders of the agent's source, lowest first. Each may import only from those in earlier rows. `hooks/*` stands
 * for each folder in `hooks`, and the longest name that fits a path is its folder.
 */
const LEVELS: readonly (readonly string[])[] = [
  ["util"],
  ["model", "config"],
  ["ports"],
  ["keeper", "allocdir", "wire", "acl", "store", "cni", "external"],
  ["access"],
  ["api", "control/*", "runner", "hooks/*", "drivers/*"],
  ["node"],
  ["daemon"],
  ["cli/shared"],
  ["cli/remote", "cli/run", "cli/doctor"],
  ["cli"],
  ["cli.ts"],
];

interface Folder {
  readonly name: string;
  readonly level: number;
}

function folderOf(path: string): Folder | undefined {
  const [, top = "", inner, below] = path.split("/");
  const names = below === undefined ? [top] : [`${top}/${inner}`, `${top}/*`, top];
  for (const name of names) {
    const level = LEVELS.findIndex((row) => row.includes(name));
    if (level >= 0) return { name: name.replace("*", () => inner ?? ""), level };
  }
  return undefined;
}

/** What is wrong with a shipped file of the agent, at `path` inside its package, that has these imports. */
export function levelProblems(path: string, specifiers: readonly string[]): string[] {
  const own = folderOf(path);
  if (!own) return [`${path}: is in no folder of tools/checks/src/agent-levels.ts`];
  return specifiers.flatMap((specifier) => {
    const target = posix.join(posix.dirname(path), specifier);
    const other = specifier.startsWith(".") && target.startsWith("src/") ? folderOf(target) : undefined;
    if (!other || other.name === own.name || other.level < own.level) return [];
    const relation = other.level > own.level ? "above" : "beside";
    return [`${path}: imports ${specifier}, but ${other.name} is ${relation} ${own.name}; move it down or pass it in`];
  });
}
