import assert from "node:assert/strict";
import { cli, run } from "@cgwarden/vm/guest";

/** Without the warning that every guest gets, as none has CNI plugins unless it asks. */
export async function runDoctor(...flags) {
  const { code, stdout, stderr } = await run([cli, "doctor", "--json", ...flags]);
  assert.equal(stderr, "");
  const diagnosis = JSON.parse(stdout);
  return { code, ...diagnosis, findings: diagnosis.findings.filter(({ id }) => id !== "missing-cni-plugins") };
}
