// ci: v2 v1
// full: v2@6.12
import assert from "node:assert/strict";
import { accessSync, constants, unlinkSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { formatDeviceRule } from "@cgwarden/core";
import { syscall } from "@cgwarden/linux";
import { cgroupRoot, cgroupVersion, tempDir } from "@cgwarden/vm/guest";
import fc from "fast-check";
import { compileDeviceRules, DeviceFilters, runDeviceProgram } from "../src/index.ts";
import { anyRules, MAJORS, MINORS } from "../test/v1-model.ts";
import { inside, makeCgroup, permitted, port } from "./support.ts";

const RULE_SETS = 60;
const AT_FDCWD = -100;
const MODES = { r: constants.R_OK, w: constants.W_OK, rw: constants.R_OK | constants.W_OK };
const root = cgroupVersion === 2 ? cgroupRoot : `${cgroupRoot}/devices`;
const folder = tempDir();

function makeNode(path, { type, major, minor }) {
  const number = (minor & 0xff) + major * 2 ** 8 + (minor >> 8) * 2 ** 20;
  syscall("mknodat", AT_FDCWD, path, (type === "b" ? constants.S_IFBLK : constants.S_IFCHR) | 0o666, number);
}

function attempt(device, access) {
  if (access !== "m") return accessSync(device.path, MODES[access]);
  makeNode(`${folder}/new`, device);
  unlinkSync(`${folder}/new`);
}

const filters = new DeviceFilters(port);
function apply(directory, rules) {
  if (cgroupVersion === 2) return filters.set(directory, rules);
  writeFileSync(`${directory}/devices.deny`, "a");
  for (const rule of rules) {
    writeFileSync(`${directory}/devices.${rule.allow ? "allow" : "deny"}`, formatDeviceRule({ ...rule, allow: true }));
  }
}

const judge = cgroupVersion === 2 ? "the kernel running that program" : "the v1 controller";
test(`for random rules the interpreted program decides as ${judge} does`, () => {
  const devices = ["b", "c"].flatMap((type) =>
    [62, ...MAJORS].flatMap((major) =>
      [7, ...MINORS].map((minor) => ({ type, major, minor, path: `${folder}/${type}-${major}-${minor}` })),
    ),
  );
  for (const device of devices) makeNode(device.path, device);
  const directory = makeCgroup(root);
  const verdicts = { true: 0, false: 0 };
  inside(root, directory, () => {
    for (const rules of fc.sample(anyRules, { seed: 7, numRuns: RULE_SETS })) {
      apply(directory, rules);
      const program = compileDeviceRules(rules);
      for (const device of devices) {
        for (const access of ["r", "w", "rw", "m"]) {
          const real = permitted(() => attempt(device, access));
          if (real !== runDeviceProgram(program, { ...device, access })) {
            assert.fail(`${access} of ${device.path} gave ${real} under ${rules.map(formatDeviceRule).join("; ")}`);
          }
          verdicts[real]++;
        }
      }
    }
  });
  assert.ok(verdicts.true > 500 && verdicts.false > 500, `a one-sided sample: ${JSON.stringify(verdicts)}`);
});
