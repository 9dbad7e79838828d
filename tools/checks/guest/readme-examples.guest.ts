// ci: v2
import assert from "node:assert/strict";
import { test } from "node:test";
import { bundle } from "@cgwarden/vm/bundle";
import { run, tempDir } from "@cgwarden/vm/guest";
import { readmeExamples, writeExample } from "../src/examples.ts";

for (const example of readmeExamples().filter(({ mode }) => mode === "kernel")) {
  test(`the example at ${example.name} runs`, async () => {
    const cwd = tempDir();
    const result = await run([await bundle(writeExample(example), cwd)], { cwd });
    assert.equal(result.code, 0, result.output);
    if (example.output !== undefined) assert.equal(result.stdout, example.output);
  });
}
