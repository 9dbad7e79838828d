// ci: v2
// full: v2@6.12
import assert from "node:assert/strict";
import { accessSync, constants, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { DEFAULT_DEVICE_RULES, parseDeviceRule } from "@cgwarden/core";
import { cgroupRoot, sh } from "@cgwarden/vm/guest";
import fc from "fast-check";
import {
  asm,
  assemble,
  compileDeviceRules,
  DeviceFilters,
  DeviceHook,
  disassemble,
  LoadedProgram,
  listDevicePrograms,
  runDeviceProgram,
  VerifierError,
} from "../src/index.ts";
import { CONDITIONS, everyInstruction, OPERATORS, runcStyle } from "../test/programs.ts";
import { inside, makeCgroup, permitted, port } from "./support.ts";

const withDefaults = (...rules) => [...DEFAULT_DEVICE_RULES, ...rules.map(parseDeviceRule)];
const reads = (path) => permitted(() => accessSync(path, constants.R_OK));
const names = (directory) => listDevicePrograms(port, directory).map(({ name }) => name);

test("the listing equals bpftool's, for every instruction and for compiled rules", async () => {
  const denials = ["a", "deny c 1:3 w", "deny b *:* rwm"].map(parseDeviceRule);
  for (const program of [everyInstruction, compileDeviceRules(DEFAULT_DEVICE_RULES), compileDeviceRules(denials)]) {
    const loaded = LoadedProgram.load(port, program, "listing");
    const dump = await sh(`bpftool prog dump xlated id ${loaded.id}`);
    assert.equal(disassemble(loaded.translated()).trim(), dump);
    assert.equal(disassemble(program).trim(), dump);
    assert.match(await sh(`bpftool prog show id ${loaded.id}`), new RegExp(`name listing +tag ${loaded.tag}`));
    loaded.close();
  }
});

test("the interpreter calculates and compares as the kernel does", () => {
  const { alu, exit, jumpIf, label, loadConstant, move } = asm;
  const value = fc.oneof(fc.bigInt(-70n, 70n), fc.bigInt(0n, 2n ** 64n - 1n));
  const cases = fc.tuple(
    value,
    value,
    value,
    ...[OPERATORS, CONDITIONS, ["r", "w"], ["r", "w"]].map((all) => fc.constantFrom(...all)),
  );
  const directory = makeCgroup(cgroupRoot);
  const hook = new DeviceHook(port, directory);
  inside(cgroupRoot, directory, () => {
    for (const sample of fc.sample(cases, { seed: 8, numRuns: 100 })) {
      const [a, b, c, operator, condition, width, jumpWidth] = sample;
      const program = assemble([
        ...[a, b, c].map((constant, index) => loadConstant(`r${index + 2}`, constant)),
        alu(`${width}2`, operator, `${width}3`),
        move("w0", 1),
        jumpIf(`${jumpWidth}2`, condition, `${jumpWidth}4`, "end"),
        move("w0", 0),
        label("end"),
        exit(),
      ]);
      const loaded = LoadedProgram.load(port, program, "sum");
      hook.attach(loaded);
      const real = reads("/dev/null");
      hook.detach(loaded);
      loaded.close();
      assert.equal(runDeviceProgram(program, { type: "c", major: 1, minor: 3, access: "r" }), real, `${sample}`);
    }
  });
});

test("a refused program comes back with the verifier's log", () => {
  assert.throws(
    () => LoadedProgram.load(port, assemble([asm.exit()]), "no_result"),
    (error) =>
      error instanceof VerifierError && error.code === "EACCES" && /R0 !read_ok/.test(error.message + error.log),
  );
});

test("the verifier accepts the largest filter, of allowances and of denials", () => {
  for (const [first, verb] of [
    ["deny a", "allow"],
    ["a", "deny"],
  ]) {
    const rules = Array.from({ length: 1000 }, (_, index) => `${verb} c ${index % 37}:${index} rw`);
    const program = compileDeviceRules([first, ...rules].map(parseDeviceRule));
    const loaded = LoadedProgram.load(port, program, "largest");
    assert.equal(loaded.translated().length, program.length);
    loaded.close();
  }
});

const refusingReplace = {
  ...port,
  call(command, attributes, pointers) {
    if (command === 8 && attributes[12] & 4) throw Object.assign(new Error("no BPF_F_REPLACE"), { code: "EINVAL" });
    return port.call(command, attributes, pointers);
  },
};

for (const [how, kernelPort] of [
  ["atomically", port],
  ["without BPF_F_REPLACE", refusingReplace],
]) {
  test(`64 updates ${how} leave one program of ours, keep a stranger's, never drop access and leak nothing`, () => {
    const directory = makeCgroup(cgroupRoot);
    const descriptors = readdirSync("/proc/self/fd").length;
    const stranger = LoadedProgram.load(port, compileDeviceRules([parseDeviceRule("a")]), "sd_devices");
    new DeviceHook(port, directory).attach(stranger);
    stranger.close();
    const filters = new DeviceFilters({
      ...kernelPort,
      call(...call) {
        const result = kernelPort.call(...call);
        assert.ok(reads("/dev/null"));
        if (new DeviceHook(port, directory).query().length > 1) filtered = true;
        assert.equal(reads("/dev/kmsg"), !filtered);
        return result;
      },
    });
    let filtered = false;
    inside(cgroupRoot, directory, () => {
      for (let update = 0; update <= 64; update++) assert.ok(filters.set(directory, withDefaults(`c 60:${update} r`)));
    });
    assert.deepEqual(names(directory), ["sd_devices", "cgwarden_dev"]);
    filters.close();
    assert.equal(readdirSync("/proc/self/fd").length, descriptors);

    const successor = new DeviceFilters(port);
    assert.deepEqual(new Set(successor.read(directory)), new Set(withDefaults("c 60:64 r")));
    assert.equal(successor.set(directory, withDefaults("c 60:64 r")), false);
    assert.equal(successor.remove(directory), true);
    assert.deepEqual(names(directory), ["sd_devices"]);
    successor.close();
  });
}

test("strangers' programs are listed and decoded, an ancestor's too", () => {
  const parent = makeCgroup(cgroupRoot);
  const child = `${parent}/child`;
  mkdirSync(child);
  new DeviceHook(port, parent).attach(LoadedProgram.load(port, runcStyle({ major: 1, minor: 3 }), "above"));
  new DeviceHook(port, child).attach(LoadedProgram.load(port, runcStyle(), ""));
  assert.deepEqual(
    listDevicePrograms(port, child).map(({ ours, inherited, rules }) => ({ ours, inherited, rules })),
    [
      { ours: false, inherited: false, rules: [] },
      { ours: false, inherited: true, rules: [parseDeviceRule("c 1:3 rwm")] },
    ],
  );
});

test("a filter is known by its tag where the kernel blinds or hides its instructions", (context) => {
  const sysctl = (harden, restrict) => {
    writeFileSync("/proc/sys/net/core/bpf_jit_harden", harden);
    writeFileSync("/proc/sys/kernel/kptr_restrict", restrict);
  };
  context.after(() => sysctl("0", "0"));
  const directory = makeCgroup(cgroupRoot);
  sysctl("2", "0");
  new DeviceFilters(port).set(directory, DEFAULT_DEVICE_RULES);
  assert.deepEqual(new DeviceFilters(port).read(directory), DEFAULT_DEVICE_RULES);
  sysctl("2", "2");
  assert.equal(new DeviceFilters(port).read(directory), undefined);
  assert.equal(new DeviceFilters(port).check(directory, DEFAULT_DEVICE_RULES), "same");
  assert.equal(new DeviceFilters(port).check(directory, []), "different");
});

test("without privilege the filters say why they are unavailable", (context) => {
  assert.equal(new DeviceFilters(port).unavailable(), undefined);
  context.after(() => process.seteuid(0));
  process.seteuid(65534);
  assert.match(new DeviceFilters(port).unavailable(), /EPERM.*root/);
});
