// Chooses the next operation from what the fake holds now, so that most operations meet something that exists.
import { posix } from "node:path";
import type { Release } from "@cgwarden/core";
import type { FakeKernel, FakeProcess } from "../../src/index.ts";
import { programStep } from "./program-steps.ts";
import type { Random } from "./random.ts";
import { COUNTERS, READABLE, WRITABLE } from "./values.ts";
import type { Ports, Worker, World } from "./world.ts";

/** One side's part of an episode. */
export interface Side {
  readonly world: World;
  readonly workers: Worker[];
  readonly programs: { readonly id: number; readonly descriptor: number; close(): void }[];
  readonly locks: Release[];
}

export interface Step {
  readonly label: string;
  /** Whether it may change anything. */
  readonly changes?: boolean;
  /** Whether only the keys of the text are compared. */
  readonly counters?: boolean;
  /** A file to read back afterwards. */
  readonly wrote?: string;
  run(side: Side): unknown;
}

export interface Scene {
  readonly random: Random;
  readonly kernel: FakeKernel;
  /** The episode's own cgroup in each hierarchy. */
  readonly sandboxes: readonly string[];
  readonly disks: readonly string[];
  readonly workers: readonly Worker[];
}

const NAMES = ["a", "b", "c"];
const ODD_NAMES = ["cgroup.procs", "tasks", "new\nline", "with space", "x".repeat(255), "x".repeat(256)];

export function treeOf(files: Ports["files"], directory: string): string[] {
  return [directory, ...files.listDirectories(directory).flatMap((name) => treeOf(files, `${directory}/${name}`))];
}

const isIdle = (path: string): boolean => /\/idle(\/|$)/.test(path);
const isBarren = (path: string): boolean => path.endsWith("/barren");
const isFixture = (path: string): boolean => /\/(idle|barren|replay\d+)$/.test(path);

export function someCgroup(
  { random, kernel, sandboxes }: Scene,
  accept: (path: string) => boolean = () => true,
): string {
  const sandbox = random.pick(sandboxes);
  const path = random.pick(treeOf(kernel.ports.files, sandbox).filter(accept)) ?? `${sandbox}/a`;
  return random.chance(3) ? `${path}/gone` : path;
}

/** Mostly one of `names` that is there; now and then one that is not. */
function someFile({ random, kernel }: Scene, cgroup: string, names: readonly string[]): string {
  const present = names.filter((name) => kernel.ports.files.exists(`${cgroup}/${name}`));
  return random.pick(present.length > 0 && random.chance(93) ? present : names);
}

function change({ random }: Scene, label: string, action: (ports: Ports, side: Side) => unknown): Step {
  const asUser = random.chance(12);
  return {
    label: asUser ? `${label} as the user` : label,
    changes: true,
    run: (side) => (asUser ? side.world.asUser((ports) => action(ports, side)) : action(side.world.ports, side)),
  };
}

export function readStep(path: string): Step {
  const name = posix.basename(path);
  return {
    label: `read ${path}`,
    counters: COUNTERS.includes(name),
    run({ world, workers }) {
      const lines = world.ports.files.read(path).split("\n");
      if (/procs|threads|tasks/.test(name)) {
        return lines
          .map((line) => line && `worker ${workers.findIndex(({ pid }) => `${pid}` === line)}`)
          .sort()
          .join("\n");
      }
      // Disks come in the order in which the kernel first met them.
      return (/^(blk)?io\./.test(name) ? lines.sort() : lines).join("\n");
    },
  };
}

const WEIGHTED_FILES = Object.entries(WRITABLE).flatMap(([name, [weight]]) => Array<string>(weight).fill(name));

function write(scene: Scene): Step {
  const { random, disks } = scene;
  const cgroup = someCgroup(scene);
  const name = someFile(scene, cgroup, WEIGHTED_FILES);
  const value = WRITABLE[name]?.[1]({ random, disks, idle: isIdle(cgroup), barren: isBarren(cgroup) }) ?? "";
  const text = random.chance(1) && !name.startsWith("cpuset") ? random.pick(["", "1".repeat(4097)]) : value;
  const path = `${cgroup}/${name}`;
  const step = change(scene, `write ${JSON.stringify(text.slice(0, 60))} to ${path}`, ({ files }) =>
    files.write(path, text),
  );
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
  return change(scene, `mkdir ${JSON.stringify(path)}`, ({ files }) => files.mkdir(path));
}

function rmdir(scene: Scene): Step {
  const path = someCgroup(scene, (each) => !isFixture(each)) + (scene.random.chance(5) ? "/cgroup.procs" : "");
  return change(scene, `rmdir ${path}`, ({ files }) => files.rmdir(path));
}

function rename(scene: Scene): Step {
  const { random } = scene;
  const from = someCgroup(scene, (each) => !isFixture(each)) + (random.chance(8) ? "/cgroup.procs" : "");
  const parent = random.chance(70) ? posix.dirname(from) : someCgroup(scene);
  const to = `${parent}/${random.pick(random.chance(85) ? NAMES : ODD_NAMES)}`;
  return change(scene, `rename ${from} to ${JSON.stringify(to)}`, ({ files }) => files.rename(from, to));
}

function move(scene: Scene): Step {
  const { random } = scene;
  const cgroup = someCgroup(scene, (path) => !isIdle(path));
  const path = `${cgroup}/${someFile(scene, cgroup, ["cgroup.procs", "cgroup.procs", "cgroup.threads", "tasks"])}`;
  const index = random.below(scene.workers.length);
  const form = random.chance(88)
    ? "PID"
    : random.pick([" PID\n", "PIDx", "-PID", "+PID", "PID PID", "4000000", "4294967296", "\n"]);
  const step = change(scene, `write ${JSON.stringify(form)} of worker ${index} to ${path}`, ({ files }, { workers }) =>
    files.write(path, form.replaceAll("PID", `${workers[index]?.pid}`)),
  );
  return { ...step, wrote: path };
}

function inspectWorker({ random, workers }: Scene): Step {
  const index = random.below(workers.length);
  const [file, pattern] = random.pick([
    ["cgroup", /.+/g],
    ["status", /^(Cpus|Mems)_allowed_list.+/gm],
  ] as const);
  return {
    label: `read /proc/PID/${file} of worker ${index}`,
    run(side) {
      const lines = side.world.ports.files.read(`/proc/${side.workers[index]?.pid}/${file}`).match(pattern) ?? [];
      // Hierarchy ids, and a line for an unmounted v2, depend on what the guest mounted before.
      return lines
        .filter((line) => line !== "0::/")
        .map((line) => line.replace(/^\d+/, ""))
        .sort()
        .join("\n");
    },
  };
}

function workerActs(scene: Scene): Step {
  const { random, workers } = scene;
  const index = random.below(workers.length);
  if ((workers[index] as unknown as FakeProcess).frozen) return inspectWorker(scene);
  if (random.chance(25)) return { label: `worker ${index} forks`, run: (side) => side.workers[index]?.fork() };
  const accesses = index === 0 ? ["r", "w", "rw"] : ["r", "w", "rw", "m"];
  const device = [
    random.pick(["c", "c", "b"] as const),
    random.pick([60, 61]),
    random.below(2),
    random.pick(accesses),
  ] as const;
  return {
    label: `worker ${index} opens ${device.join(" ")}`,
    run: (side) => side.workers[index]?.openDevice(...device),
  };
}

function signal(scene: Scene): Step {
  const index = scene.random.below(scene.workers.length);
  const name = scene.random.pick(["SIGKILL", "SIGTERM", "SIGWINCH"] as const);
  const run = ({ world, workers }: Side): void => world.ports.processes.signal(workers[index]?.pid as number, name);
  return { label: `send ${name} to worker ${index}`, changes: true, run };
}

function lock(scene: Scene): Step {
  const path = someCgroup(scene);
  const mode = scene.random.pick(["shared", "exclusive"] as const);
  return {
    label: `take a ${mode} lock on ${path}`,
    changes: true,
    run({ world, locks }) {
      const release = world.ports.locks.tryLock(path, mode);
      if (release && locks.push(release) > 8) locks.shift()?.();
      return release ? "taken" : "held";
    },
  };
}

function list(scene: Scene): Step {
  const path = someCgroup(scene) + (scene.random.chance(10) ? "/cgroup.procs" : "");
  return { label: `list ${path}`, run: ({ world }) => world.ports.files.listDirectories(path).sort().join() };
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
    [isV2 ? 16 : 0, programStep],
  ])(scene);
}
