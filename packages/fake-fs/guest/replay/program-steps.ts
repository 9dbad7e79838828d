import { compileDeviceRules } from "@cgwarden/bpf";
import { parseDeviceRule } from "@cgwarden/core";
import type { Operation, Step } from "./operations.ts";
import type { Random } from "./random.ts";

const POLICIES = [["a *:* rwm"], ["c 60:* rwm", "b *:* r"], ["c *:0 rw", "b 61:1 rwm"], ["a *:* rwm", "deny c 61:* w"]];
const [OVERRIDE, MULTI, REPLACE] = [1, 2, 4];
const [ATTACH, DETACH] = [8, 9];
const NO_PROGRAM = POLICIES.length;

export const LOAD_PROGRAMS: readonly Operation[] = POLICIES.map((rules, index) => {
  const code = compileDeviceRules(rules.map((rule) => parseDeviceRule(rule)));
  return ["load", index, Buffer.from(code).toString("hex")];
});

export function programStep(random: Random, path: string): Step {
  if (random.chance(30)) return { operation: ["query", path, random.below(2)] };
  const program = random.below(POLICIES.length);
  if (random.chance(35)) return { operation: ["bpf", DETACH, path, program, 0, NO_PROGRAM], changes: true };
  const flags = random.weighted([
    [10, MULTI],
    [5, MULTI | REPLACE],
    [2, OVERRIDE],
    [1, 0],
    [1, REPLACE],
    [1, MULTI | OVERRIDE],
  ]);
  const replaced = flags & REPLACE ? random.below(POLICIES.length) : NO_PROGRAM;
  return { operation: ["bpf", ATTACH, path, program, flags, replaced], changes: true };
}
