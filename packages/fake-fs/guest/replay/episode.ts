import { setImmediate } from "node:timers/promises";
import { createFakeKernel, type FakeKernel, type KernelVersion } from "../../src/index.ts";
import { FakeSide } from "./fake-side.ts";
import { CGROUP_ROOT, lineOf, type Operation, type Step, USER } from "./operations.ts";
import { LOAD_PROGRAMS } from "./program-steps.ts";
import { Random } from "./random.ts";
import { nextStep, readStep } from "./steps.ts";

export interface Machine {
  readonly layout: "v1" | "v2";
  readonly version: KernelVersion;
}

/** Those with the most rules come up most often. */
const V1_HIERARCHIES = "cpuset cpu memory devices cpuset freezer blkio pids cpuset devices hugetlb".split(" ");
const WORKER_UIDS = [USER, 0, 0];
const DISKS = ["7:0", "7:1"];
const STEPS_PER_EPISODE = 250;

/** Plays operations on a fresh fake, and notes each with its outcome, for a fresh corner of a real kernel's tree. */
export class Episode {
  readonly sandboxes: readonly string[];
  readonly lines: string[];
  operations = 0;
  readonly #kernel: FakeKernel;
  readonly #random: Random;
  readonly #side: FakeSide;
  readonly #isV2: boolean;

  /** `controller` picks a v1 hierarchy; without it, the seed picks two. */
  constructor(seed: number, machine: Machine, controller?: string) {
    this.#random = new Random(seed);
    this.#kernel = createFakeKernel({ ...machine, cpus: "0-3", disks: DISKS });
    this.#side = new FakeSide(this.#kernel);
    this.#isV2 = machine.layout === "v2";
    const mounted = V1_HIERARCHIES.filter((name) => this.#kernel.ports.files.exists(`${CGROUP_ROOT}/${name}`));
    const names = controller ? [controller] : [mounted[seed % mounted.length], this.#random.pick(mounted)];
    const roots = this.#isV2 ? [CGROUP_ROOT] : names.map((name) => `${CGROUP_ROOT}/${name}`);
    this.sandboxes = [...new Set(roots)].map((root) => `${root}/replay${seed}`);
    this.lines = [["episode", seed, ...this.sandboxes].join("\t")];
    this.#furnish(seed, machine);
  }

  #furnish(seed: number, { version }: Machine): void {
    const controllers = `+cpu +cpuset +io +memory +hugetlb +pids +rdma${version === "5.10" ? "" : " +misc"}`;
    const passDown = (path: string): void => this.#arrange(["write", `${path}/cgroup.subtree_control`, controllers]);
    if (this.#isV2) passDown(CGROUP_ROOT);
    for (const sandbox of this.sandboxes) {
      for (const path of [sandbox, `${sandbox}/idle`, `${sandbox}/idle/barren`]) {
        this.#arrange(["mkdir", path]);
        if (path.includes("/memory/") && seed % 2 === 1) this.#arrange(["write", `${path}/memory.use_hierarchy`, "1"]);
        if (this.#isV2 && seed % 4 !== 0 && !path.endsWith("barren")) passDown(path);
      }
      if (this.#isV2 && seed % 2 === 1) this.#arrange(["delegate", sandbox]);
      if (!this.#isV2 && this.#kernel.ports.files.exists(`${sandbox}/cpuset.cpus`)) {
        const files = { "cpuset.cpus": "0-3", "cpuset.mems": "0", "cgroup.clone_children": `${seed % 3}` };
        for (const [name, text] of Object.entries(files)) this.#arrange(["write", `${sandbox}/${name}`, text]);
      }
    }
    if (this.#isV2) for (const load of LOAD_PROGRAMS) this.#arrange(load);
    for (const [index, uid] of WORKER_UIDS.entries()) this.#arrange(["spawn", index, uid]);
  }

  async playRandom(): Promise<this> {
    const { sandboxes } = this;
    const scene = { random: this.#random, kernel: this.#kernel, sandboxes, disks: DISKS, workers: this.#side.workers };
    for (let count = 0; count < STEPS_PER_EPISODE; count++) {
      const step = nextStep(scene);
      await this.play(step);
      if (step.wrote) await this.play(readStep(step.wrote));
    }
    return this;
  }

  async play(step: Step): Promise<void> {
    const outcome = this.#side.attempt(step);
    this.lines.push(lineOf(step, outcome, true));
    this.operations++;
    if (!step.changes || outcome.code !== "ok") return;
    // On the fake too, a process takes a moment to die.
    await setImmediate();
    this.#awaitFreezers();
    if (step.operation[0] === "signal" || this.#side.workers.some(({ alive }) => !alive)) this.#replaceTheDead();
  }

  #arrange(operation: Operation, changes = true): void {
    const step = { operation, changes };
    this.lines.push(lineOf(step, this.#side.attempt(step), false));
  }

  #awaitFreezers(): void {
    for (const process of this.#side.workers.filter(({ alive, frozen }) => alive && frozen)) {
      const state = this.#isV2 ? `${process.cgroup()}/cgroup.events` : `${process.cgroup("freezer")}/freezer.state`;
      this.#arrange(["read", state], false);
    }
  }

  #replaceTheDead(): void {
    this.#arrange(["living"], false);
    for (const [index, uid] of WORKER_UIDS.entries())
      if (!this.#side.workers[index]?.alive) this.#arrange(["spawn", index, uid]);
  }
}

/** The player's input, an episode at a time, from `firstSeed` on until there are `operations`. */
export async function* randomEpisodes(machine: Machine, firstSeed: number, operations: number): AsyncGenerator<string> {
  for (let seed = firstSeed, total = 0; total < operations; seed++) {
    const episode = await new Episode(seed, machine).playRandom();
    total += episode.operations;
    yield `${episode.lines.join("\n")}\n`;
  }
}
