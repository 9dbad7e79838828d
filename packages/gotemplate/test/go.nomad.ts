import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { goPath, tempDir } from "@cgwarden/vm/host";
import { fromBytes } from "../src/index.ts";
import { CASES } from "./cases.ts";
import { outcome } from "./fixture.ts";
import { generate } from "./generate.ts";

const generated = generate(Number(process.env.SEED ?? 1), 30_000);
const recorded = CASES.map(([text]) => ({ text, missingKey: "default" }));
const verdicts = JSON.parse(
  execFileSync(goPath(), ["run", "judge.go"], {
    cwd: tempDir({ "judge.go": readFileSync(new URL("judge.go", import.meta.url), "utf8") }),
    env: { ...process.env, GOTOOLCHAIN: "local", GOPROXY: "off", CGO_ENABLED: "0" },
    input: JSON.stringify([...recorded, ...generated]),
    maxBuffer: 2 ** 28,
  }),
).map((bytes) => bytes && fromBytes(Buffer.from(bytes, "base64")));

test("Go gives each recorded case its recorded result", () => {
  assert.deepEqual(
    CASES.map(([text], index) => [text, verdicts[index]]),
    CASES,
  );
});

test("generated templates give the same text as in Go, or an error in both", (t) => {
  const results = generated.map((each, index) => ({
    ...each,
    go: verdicts[CASES.length + index],
    ours: outcome(each),
  }));
  const rendered = results.filter(({ go }) => go !== null).length;
  const wrong = results.filter(({ go, ours }) => go !== ours).sort((a, b) => a.text.length - b.text.length);
  t.diagnostic(`Go rendered ${rendered} of ${results.length}; ${wrong.length} differ`);
  assert.ok(rendered > results.length / 2 && rendered < results.length);
  assert.equal(
    wrong.length,
    0,
    wrong
      .slice(0, 30)
      .map((each) => JSON.stringify(each))
      .join("\n"),
  );
});
