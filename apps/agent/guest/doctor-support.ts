import assert from "node:assert/strict";
import { cli, run } from "@cgwarden/vm/guest";

export async function runDoctor(...flags) {
  const { code, stdout, stderr } = await run([cli, "doctor", "--json", ...flags]);
  assert.equal(stderr, "");
  return { code, ...JSON.parse(stdout) };
}
