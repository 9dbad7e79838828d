// Chooses the next operation from what the fake holds now, so that most operations meet something that exists.
import { posix } from "node:path";
import type { FilePort } from "@cgwarden/core";
import type { FakeKernel, FakeProcess } from "../../src/index.ts";
import type { Operation, Step } from "./operations.ts";
import { programStep } from "./program-steps.ts";
import type { Random } from "./random.ts";
import { COUNTERS, READABLE, WRITABLE } from "./values.ts";

export interface Scene {
  readonly random: Random;
  readonly kernel: FakeKernel;
  /** The episode's own cgroup in each hierarchy. */
  readonly sandboxes: readonly string[];
  readonly disks: readonly string[];
  readonly workers: readonly FakeProcess[];
}

const NAMES = ["a", "b", "c"];
const ODD_NAMES = ["cgroup.procs", "tasks", "new\nline", "with space", "x".repeat(255), "x".repeat(256)];

function treeOf(files: FilePort, directory: string): string[] {
  return [directory, ...files.listDirectories(directory).flatMap((name) => treeOf(files, `${directory}/${name}`))];
}

const isIdle = (path: string): boolean => /\/idle(\/|$)/.test(path);
const isBarren = (path: string): boolean => path.endsWith("/barren");
const isFixture = (path: string): boolean => /\/(idle|barren|replay\d+)$/.test(path);

function someCgroup({ random, kernel, sandboxes }: Scene, accept: (path: string) => boolean = () => true): string {
  const sandbox = random.pick(sandboxes);
  const path = random.pick(treeOf(kernel.ports.files, sandbox).filter(accept)) ?? `${sandbox}/a`;
  return random.chance(3) ? `${path}/gone` : path;
}

/** Mostly one of `names` that is there; now and then one that is not. */
function someFile({ random, kernel }: Scene, cgroup: string, names: readonly string[]): string {
  for (let tries = random.chance(93) ? 40 : 0; ; tries--) {
    const name = random.pick(names);
    if (tries === 0 || kernel.ports.files.exists(`${cgroup}/${name}`)) return name;
  }
}

function change({ random }: Scene, ...operation: Operation): Step {
  return { operation, changes: true, asUser: random.chance(12) };
}

export function readStep(path: string): Step {
  const name = posix.basename(path);
  if (COUNTERS.includes(name)) return { operation: ["keys", path] };
  if (/procs|threads|tasks/.test(name)) return { operation: ["members", path] };
  // Disks come in the order in which the kernel first met them.
  return { operation: /^(blk)?io\./.test(name) ? ["match", path, "(.+)"] : ["read", path] };
}

const WEIGHTED_FILES = Object.entries(WRITABLE).flatMap(([name, [weight]]) => Array<string>(weight).fill(name));

function write(scene: Scene): Step {
  const { random, disks } = scene;
  const cgroup = someCgroup(scene);
  const name = someFile(scene, cgroup, WEIGHTED_FILES);
  const value = WRITABLE[name]?.[1]({ random, disks, idle: isIdle(cgroup), barren: isBarren(cgroup) }) ?? "";
  const text = random.chance(1) && !name.startsWith("cpuset") ? random.pick(["", "1".repeat(4097)]) : value;
  const path = `${cgroup}/${name}`;
  const step = change(scene, "write", path, text);
  return { ...step, wrote: name.startsWith("devices") ? `${cgroup}/devices.list` : path };
}

function read(scene: Scene): Step {
  const cgroup = someCgroup(scene);
  const names = scene.random.weighted([
    [6, READABLE],
    [3, Object.keys(WRITABLE)],
    [1, COUNTERS],
  ]);
  return readStep(`${cgroup}/${someFile(scene, cgroup, names)}`);
}

function mkdir(scene: Scene): Step {
  const parent = someCgroup(
    scene,
    (path) =>
      (!isBarren(path) && NAMES.concat("idle").some((name) => path.endsWith(`/${name}`))) || /replay\d+$/.test(path),
  );
  const path = `${parent}/${scene.random.pick(scene.random.chance(92) ? NAMES : ODD_NAMES)}`;
  return change(scene, "mkdir", path);
}

function rmdir(scene: Scene): Step {
  const path = someCgroup(scene, (each) => !isFixture(each)) + (scene.random.chance(5) ? "/cgroup.procs" : "");
  return change(scene, "rmdir", path);
}

function rename(scene: Scene): Step {
  const { random } = scene;
  const from = someCgroup(scene, (each) => !isFixture(each)) + (random.chance(8) ? "/cgroup.procs" : "");
  const parent = random.chance(70) ? posix.dirname(from) : someCgroup(scene);
  const to = `${parent}/${random.pick(random.chance(85) ? NAMES : ODD_NAMES)}`;
  return change(scene, "rename", from, to);
}

function move(scene: Scene): Step {
  const { random } = scene;
  const cgroup = someCgroup(scene, (path) => !isIdle(path));
  const path = `${cgroup}/${someFile(scene, cgroup, ["cgroup.procs", "cgroup.procs", "cgroup.threads", "tasks"])}`;
  const index = random.below(scene.workers.length);
  const form = random.chance(88)
    ? "PID"
    : random.pick([" PID\n", "PIDx", "-PID", "+PID", "PID PID", "4000000", "4294967296", "\n"]);
  return { ...change(scene, "write", path, form.replaceAll("PID", `{${index}}`)), wrote: path };
}

function inspectWorker({ random, workers }: Scene): Step {
  const [file, pattern] = random.pick([
    // Hierarchy ids, and a line for an unmounted v2, depend on what the guest mounted before.
    ["cgroup", String.raw`^\d+(:(?!:/$).*)`],
    ["status", "^((?:Cpus|Mems)_allowed_list.+)"],
  ] as const);
  return { operation: ["match", `/proc/{${random.below(workers.length)}}/${file}`, pattern] };
}

function workerActs(scene: Scene): Step {
  const { random, workers } = scene;
  const index = random.below(workers.length);
  if (workers[index]?.frozen) return inspectWorker(scene);
  if (random.chance(25)) return { operation: ["fork", index] };
  const type = random.pick(["c", "c", "b"] as const);
  const access = random.pick(index === 0 ? ["r", "w", "rw"] : ["r", "w", "rw", "m"]);
  return { operation: ["open", index, type, random.pick([60, 61]), random.below(2), access] };
}

function signal({ random, workers }: Scene): Step {
  const name = random.pick(["SIGKILL", "SIGTERM", "SIGWINCH"] as const);
  return { operation: ["signal", random.below(workers.length), name], changes: true };
}

function lock(scene: Scene): Step {
  return { operation: ["lock", someCgroup(scene), scene.random.pick(["shared", "exclusive"] as const)], changes: true };
}

function list(scene: Scene): Step {
  return { operation: ["list", someCgroup(scene) + (scene.random.chance(10) ? "/cgroup.procs" : "")] };
}

export function nextStep(scene: Scene): Step {
  const isV2 = scene.kernel.ports.files.exists(`${scene.sandboxes[0]}/cgroup.controllers`);
  return scene.random.weighted<(scene: Scene) => Step>([
    [70, write],
    [30, read],
    [22, mkdir],
    [8, rmdir],
    [5, rename],
    [26, move],
    [8, inspectWorker],
    [14, workerActs],
    [1, signal],
    [4, lock],
    [2, list],
    [isV2 ? 16 : 0, () => programStep(scene.random, someCgroup(scene))],
  ])(scene);
}
