import { join } from "node:path";
import { bundle } from "@cgwarden/vm/bundle";
import { run, tempDir } from "@cgwarden/vm/host";
import ts from "typescript";
import { describe, expect, test } from "vitest";
import { parseExamples, readmeExamples, writeExample } from "./examples.ts";

const fence = (info, body) => `\`\`\`${info}\n${body}\n\`\`\`\n`;

test("an example takes its mode from its fence, and its output from the next block", () => {
  expect(parseExamples("R", `${fence("sh", "ls")}${fence("ts kernel", "a")}${fence("output", "b")}`)).toEqual([
    { name: "R:4", code: "a\n", mode: "kernel", output: "b\n" },
  ]);
});

test("an unmarked example that would open real cgroups is refused", () => {
  expect(() => parseExamples("R", fence("ts", 'await openCgroups({ parent: "a" });'))).toThrow("ts kernel");
  expect(parseExamples("R", fence("ts", "await openCgroups({ ports });"))).toHaveLength(1);
});

describe.each(readmeExamples().map((example) => ({ ...example, path: writeExample(example) })))("$name", (example) => {
  test("compiles", { timeout: 120_000 }, () => {
    const program = sharedProgram();
    const file = program.getSourceFile(example.path);
    const diagnostics = [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)];
    expect(ts.formatDiagnostics(diagnostics, ts.createCompilerHost({}))).toBe("");
  });

  if (example.mode !== "hermetic") return;
  test("runs", async () => {
    const cwd = tempDir();
    // Even under root, Node then refuses to write anywhere but in that folder.
    const confined = ["--permission", "--allow-fs-read=*", `--allow-fs-write=${cwd}`, "--allow-addons"];
    const argv = [
      process.execPath,
      ...confined,
      "--allow-fs-write=/dev/null",
      "--allow-child-process",
      await bundle(example.path, cwd),
    ];
    const result = await run(argv, { cwd, env: { TMPDIR: cwd, FORCE_COLOR: "0" }, timeoutMs: 25_000 });
    expect(result.code, result.output).toBe(0);
    if (example.output !== undefined) expect(result.stdout).toBe(example.output);
  });
});

let program: ts.Program | undefined;

function sharedProgram() {
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic: () => {} };
  const overrides = { moduleDetection: ts.ModuleDetectionKind.Force };
  const { options } = ts.getParsedCommandLineOfConfigFile(
    join(import.meta.dirname, "../tsconfig.json"),
    overrides,
    host,
  );
  program ??= ts.createProgram(readmeExamples().map(writeExample), options);
  return program;
}
