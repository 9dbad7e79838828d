import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, inject, test } from "vitest";

const built = (name) => readFileSync(join(dirname(inject("cli")), name), "utf8");
const { outputs } = JSON.parse(built("metafile-esm.json"));

/** The folders, packages and libraries whose code is in memory once `entries` are, before any `import()`. */
function loadedWith(...entries) {
  const chunks = new Set(entries.map((entry) => Object.keys(outputs).find((out) => outputs[out].entryPoint === entry)));
  const sources = [];
  for (const chunk of chunks) {
    const { imports, inputs } = outputs[chunk];
    for (const { path, kind, external } of imports) if (kind === "import-statement" && !external) chunks.add(path);
    sources.push(...Object.keys(inputs).filter((path) => inputs[path].bytesInOutput > 0));
  }
  return [...new Set(sources.map(nameOf))].sort();
}

/** A hook or a driver is named by its files, as only its entry, with what admission needs, may be loaded. */
function nameOf(path) {
  const [, library] = /.*node_modules\/([^/]+)/.exec(path) ?? /packages\/([^/]+)/.exec(path) ?? [];
  if (library) return path.includes("node_modules") ? library : `@cgwarden/${library}`;
  return /^src\/((hooks|drivers)\/.*|(control|cli)\/[^/.]+(?=\/)|[^/]+)/.exec(path)?.[1] ?? basename(path);
}

test("the keeper loads no feature", () => {
  expect(loadedWith("src/keeper/main.ts")).toMatchInlineSnapshot(`
    [
      "@cgwarden/core",
      "@cgwarden/launcher",
      "@cgwarden/linux",
      "keeper",
      "util",
    ]
  `);
});

test("job run --output loads the parser and little else", () => {
  // It is a bundle of its own, in which a comment names each source.
  const sources = built("job-output.js").match(/(?<=^\/\/ )\S+\.\w+$/gm);
  expect([...new Set([...loadedWith("src/cli.ts"), ...sources.map(nameOf)])].sort()).toMatchInlineSnapshot(`
    [
      "@cgwarden/core",
      "@cgwarden/hcl",
      "@cgwarden/jobspec",
      "cli",
      "cli.ts",
      "cli/shared",
      "config",
      "model",
    ]
  `);
});

test("the agent loads the process driver and task-dir, and of other features only the entries", () => {
  expect(loadedWith("src/cli.ts", "src/cli/main.ts", "src/daemon/serve.ts")).toMatchInlineSnapshot(`
    [
      "@cgwarden/bpf",
      "@cgwarden/cg1",
      "@cgwarden/cg2",
      "@cgwarden/cgroups",
      "@cgwarden/core",
      "@cgwarden/engine",
      "@cgwarden/fingerprint",
      "@cgwarden/hcl",
      "@cgwarden/jobspec",
      "@cgwarden/launcher",
      "@cgwarden/linux",
      "access",
      "allocdir",
      "api",
      "cli",
      "cli.ts",
      "cli/commands",
      "cli/remote",
      "cli/shared",
      "cni",
      "commander",
      "config",
      "daemon",
      "drivers/docker/config/common-keys.ts",
      "drivers/docker/config/docker-keys.ts",
      "drivers/docker/config/podman-keys.ts",
      "drivers/docker/config/refusals.ts",
      "drivers/docker/engine/endpoint.ts",
      "drivers/docker/entries.ts",
      "drivers/process/cgroup-override.ts",
      "drivers/process/denied-envvars.ts",
      "drivers/process/driver.ts",
      "drivers/process/entries.ts",
      "drivers/process/exec-refusals.ts",
      "drivers/process/isolation.ts",
      "drivers/process/java-entry.ts",
      "drivers/process/java-runtime.ts",
      "drivers/process/qemu-entry.ts",
      "external",
      "hooks/artifact/entry.ts",
      "hooks/dispatch/entry.ts",
      "hooks/gpus/entry.ts",
      "hooks/identity/entry.ts",
      "hooks/network/entry.ts",
      "hooks/secret/entry.ts",
      "hooks/services/entries.ts",
      "hooks/sticky-disk/entry.ts",
      "hooks/task-dir/entry.ts",
      "hooks/template/entry.ts",
      "hooks/vault/entry.ts",
      "hooks/volumes/entry.ts",
      "keeper",
      "model",
      "node",
      "package.json",
      "regexparam",
      "runner",
      "store",
      "util",
      "valibot",
      "wire",
    ]
  `);
});
