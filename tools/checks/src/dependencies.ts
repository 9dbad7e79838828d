import { isBuiltin } from "node:module";
import { dirname, join } from "node:path";
import ts from "typescript";
import { levelProblems } from "./agent-levels.ts";

/** Which library packages each one's shipped code may use. The agent may use them all. */
const allowed: Readonly<Record<string, readonly string[]>> = {
  "nomad-rpc": [],
  jobspec: ["hcl", "core"],
  hcl: [],
  gotemplate: [],
  // fake-fs is an optional peer, for the entry points that users' tests import.
  cgroups: ["fingerprint", "cg1", "cg2", "bpf", "linux", "core", "contract", "fake-fs"],
  contract: ["core", "fake-fs"],
  launcher: ["core", "linux"],
  cg1: ["engine", "core"],
  cg2: ["engine", "core", "bpf"],
  systemd: ["core", "cg2"],
  engine: ["core"],
  fingerprint: ["core"],
  "fake-fs": ["core", "bpf"],
  bpf: ["core"],
  linux: [],
  core: [],
  ui: [],
};

const scope = "@cgwarden/";
const agent = "cgwarden";
/** Installed at the root, for every package's tests and build. */
const sharedTools = new Set(["vitest", "fast-check", "tsup", "typescript"]);

type Versions = Readonly<Record<string, string>>;

export interface Manifest {
  readonly name: string;
  readonly dependencies?: Versions;
  readonly peerDependencies?: Versions;
  readonly optionalDependencies?: Versions;
  readonly devDependencies?: Versions;
}

export interface Package {
  readonly manifest: Manifest;
  /** Source text by path inside the package. */
  readonly files: ReadonlyMap<string, string>;
}

export function dependencyProblems({ manifest, files }: Package): string[] {
  const { name } = manifest;
  const uses = name === agent ? Object.keys(allowed) : allowed[name.slice(scope.length)];
  if (uses === undefined) return [`package.json: ${name} has no row in tools/checks/src/dependencies.ts`];
  const isForbidden = (other: string): boolean =>
    other === agent || (other.startsWith(scope) && !uses.includes(other.slice(scope.length)));
  const installed = Object.keys({
    ...manifest.dependencies,
    ...manifest.peerDependencies,
    ...manifest.optionalDependencies,
  });
  const declared = [...installed, ...Object.keys(manifest.devDependencies ?? {})];

  const problemWith = (path: string, specifier: string): string | undefined => {
    if (specifier === `${scope}core/internal`) return "which is only for programs that predate the engine's package";
    if (name === `${scope}core` && path === "src/internal.ts") return undefined;
    // The two backends depend on the engine and the contract, whose tests need a backend.
    if (!isShipped(path) && /^\.\.\/\.\.\/cg[12]\/src\/index\.ts$/.test(specifier)) return undefined;
    if (specifier.startsWith(".")) {
      return join(dirname(path), specifier).startsWith("../") ? "which is outside the package" : undefined;
    }
    const other = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
    if (isBuiltin(specifier) || other === name) return undefined;
    if (other === "koffi" && name !== `${scope}linux`) return `which only ${scope}linux may call`;
    if (!isShipped(path))
      return declared.includes(other) || sharedTools.has(other) ? undefined : "which is not declared";
    if (isForbidden(other)) return `which ${name} may not use`;
    // The agent and its page bundle their devDependencies.
    return (name === agent || name === `${scope}ui` ? declared : installed).includes(other)
      ? undefined
      : "which users would not get installed";
  };

  return [
    ...installed.filter(isForbidden).map((other) => `package.json: ${name} may not depend on ${other}`),
    ...[...files].flatMap(([path, text]) => {
      const specifiers = importsOf(text);
      const problems = specifiers.flatMap((specifier) => {
        const problem = problemWith(path, specifier);
        return problem === undefined ? [] : [`${path}: imports ${specifier}, ${problem}`];
      });
      if (!isShipped(path)) return problems;
      const tested = specifiers.filter((specifier) => specifier.startsWith(".") && isForTests(specifier));
      return [
        ...problems,
        ...tested.map((specifier) => `${path}: imports ${specifier}, which is for tests`),
        ...(name === agent ? levelProblems(path, specifiers) : []),
      ];
    }),
  ];
}

function isShipped(path: string): boolean {
  return path.startsWith("src/") && !isForTests(path);
}

function isForTests(path: string): boolean {
  return /(^|[/.])(test|test-support|test-helpers|fixtures)[/.]/.test(path);
}

function importsOf(text: string): string[] {
  const imported = ts.preProcessFile(text, true, true).importedFiles.map((file) => file.fileName);
  return [...imported, ...(text.match(/(?<=createRequire\([^)]*\)\(")[^"]+/g) ?? [])];
}
