import { compileDeviceRules, DeviceHook, LoadedProgram } from "@cgwarden/bpf";
import { type BpfPort, parseDeviceRule } from "@cgwarden/core";
import { type Scene, type Side, type Step, someCgroup } from "./steps.ts";

const POLICIES = [["a *:* rwm"], ["c 60:* rwm", "b *:* r"], ["c *:0 rw", "b 61:1 rwm"], ["a *:* rwm", "deny c 61:* w"]];
const [OVERRIDE, MULTI, REPLACE] = [1, 2, 4];
const [ATTACH, DETACH, DEVICE_HOOK] = [8, 9, 6];

export function loadPrograms(bpf: BpfPort): LoadedProgram[] {
  return POLICIES.map((rules) =>
    LoadedProgram.load(bpf, compileDeviceRules(rules.map((rule) => parseDeviceRule(rule))), "replay"),
  );
}

export function programStep(scene: Scene): Step {
  const { random } = scene;
  const path = someCgroup(scene);
  if (random.chance(30)) {
    const inherited = random.chance(50);
    return {
      label: `query the ${inherited ? "effective" : "attached"} programs of ${path}`,
      run: ({ world, programs }) =>
        new DeviceHook(world.ports.bpf, path)
          .query({ inherited })
          .map((id) => programs.findIndex((each) => each.id === id))
          .join(),
    };
  }
  const [program, replaced] = [random.below(POLICIES.length), random.below(POLICIES.length)];
  const attaching = random.chance(65);
  const flags = attaching
    ? random.weighted([
        [10, MULTI],
        [5, MULTI | REPLACE],
        [2, OVERRIDE],
        [1, 0],
        [1, REPLACE],
        [1, MULTI | OVERRIDE],
      ])
    : 0;
  const run = ({ world, programs }: Side): void => {
    const { bpf } = world.ports;
    const cgroup = bpf.openDirectory(path);
    const old = flags & REPLACE ? (programs[replaced]?.descriptor ?? 0) : 0;
    try {
      const attr = Uint32Array.of(cgroup, programs[program]?.descriptor ?? 0, DEVICE_HOOK, flags, old);
      bpf.call(attaching ? ATTACH : DETACH, new Uint8Array(attr.buffer));
    } finally {
      bpf.close(cgroup);
    }
  };
  const what = attaching ? `attach (flags ${flags}, replacing ${replaced})` : "detach";
  return { label: `${what} program ${program} at ${path}`, changes: true, run };
}
