import { posix } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import { cgroupRoot, cgroupVersion, kernel as kernelVersion, layout, waitFor } from "@cgwarden/vm/guest";
import { createFakeKernel, type FakeKernel, type FakeLayout, type KernelVersion } from "../../src/index.ts";
import { loadPrograms } from "./program-steps.ts";
import { Random } from "./random.ts";
import { nextStep, readStep, type Side, type Step, treeOf } from "./steps.ts";
import { fakeWorld, USER, type World } from "./world.ts";

export interface Tally {
  /** By the kernel's answer: `ok` or an errno. */
  readonly outcomes: Map<string, number>;
  /** Operations on which the kernel agreed only once its background work was done. */
  readonly late: string[];
  readonly disagreements: string[];
}

interface Outcome {
  readonly code: string;
  readonly text: string;
}

/** Those with the most rules come up most often. */
const V1_HIERARCHIES = "cpuset cpu memory devices cpuset freezer blkio pids cpuset devices hugetlb".split(" ");
const WORKER_UIDS = [USER, 0, 0];
const PATIENCE_MS = 3000;

async function attempt(step: Step, side: Side): Promise<Outcome> {
  try {
    return { code: "ok", text: String((await step.run(side)) ?? "") };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    // Node has two names for errno 95.
    return { code: code.replace("ENOTSUP", "EOPNOTSUPP"), text: "" };
  }
}

function agree(step: Step, fake: Outcome, real: Outcome): boolean {
  if (fake.code !== real.code) return false;
  const keys = ({ text }: Outcome): string[] => text.match(/[a-z_]+/gi) ?? [];
  return step.counters ? keys(fake).every((key) => keys(real).includes(key)) : fake.text === real.text;
}

/** A fresh fake beside a fresh corner of the real kernel's tree, and the same operations on both. */
export class Episode {
  readonly kernel: FakeKernel;
  readonly sandboxes: readonly string[];
  readonly #seed: number;
  readonly #random: Random;
  readonly #disks: readonly string[];
  readonly #tally: Tally;
  readonly #fake: Side;
  readonly #real: Side;
  readonly #history: string[] = [];

  /** `controller` picks a v1 hierarchy; without it, the seed picks two. */
  constructor(seed: number, real: World, tally: Tally, controller?: string) {
    const { files } = real.ports;
    this.#seed = seed;
    this.#random = new Random(seed);
    this.#tally = tally;
    this.#disks = ["7:0", "7:1"];
    this.kernel = createFakeKernel({
      layout: layout as FakeLayout,
      version: kernelVersion as KernelVersion,
      cpus: files.read("/sys/devices/system/cpu/possible"),
      disks: this.#disks,
    });
    this.#fake = { world: fakeWorld(this.kernel), workers: [], programs: [], locks: [] };
    this.#real = { world: real, workers: [], programs: [], locks: [] };
    const mounted = V1_HIERARCHIES.filter((name) => files.exists(`${cgroupRoot}/${name}`));
    const names = controller ? [controller] : [mounted[seed % mounted.length], this.#random.pick(mounted)];
    const roots = mounted.length > 0 ? names.map((name) => `${cgroupRoot}/${name}`) : [cgroupRoot];
    this.sandboxes = [...new Set(roots)].map((root) => `${root}/replay${seed}`);
  }

  async open(): Promise<void> {
    for (const side of [this.#fake, this.#real]) {
      const { files, bpf } = side.world.ports;
      const passDown = (path: string): void =>
        files.write(
          `${path}/cgroup.subtree_control`,
          `+cpu +cpuset +io +memory +hugetlb +pids +rdma${kernelVersion === "5.10" ? "" : " +misc"}`,
        );
      if (cgroupVersion === 2) passDown(cgroupRoot);
      for (const sandbox of this.sandboxes) {
        for (const path of [sandbox, `${sandbox}/idle`, `${sandbox}/idle/barren`]) {
          files.mkdir(path);
          if (cgroupVersion === 2 && this.#seed % 4 !== 0 && !path.endsWith("barren")) passDown(path);
        }
        if (cgroupVersion === 2 && this.#seed % 2 === 1) side.world.delegate(sandbox);
        if (cgroupVersion === 1 && files.exists(`${sandbox}/cpuset.cpus`)) {
          for (const [name, text] of [
            ["cpuset.cpus", "0-3"],
            ["cpuset.mems", "0"],
            ["cgroup.clone_children", `${this.#seed % 3}`],
          ]) {
            files.write(`${sandbox}/${name}`, text as string);
          }
        }
      }
      if (cgroupVersion === 2) side.programs.push(...loadPrograms(bpf));
      side.workers.push(...(await Promise.all(WORKER_UIDS.map((uid) => side.world.spawn(uid)))));
    }
  }

  /** Stops early if the two sides' states may have come apart. */
  async playRandom(steps: number): Promise<void> {
    const scene = {
      random: this.#random,
      kernel: this.kernel,
      sandboxes: this.sandboxes,
      disks: this.#disks,
      workers: this.#fake.workers,
    };
    for (let count = 0; count < steps; count++) {
      const step = nextStep(scene);
      if (!(await this.play(step))) return;
      if (step.wrote && !(await this.play(readStep(step.wrote)))) return;
    }
  }

  async play(step: Step): Promise<boolean> {
    const fake = await attempt(step, this.#fake);
    const real = await this.#attemptUntilAgreed(step, fake);
    this.#tally.outcomes.set(real.code, (this.#tally.outcomes.get(real.code) ?? 0) + 1);
    if (!agree(step, fake, real))
      return this.#disagree(`${step.label}: fake ${JSON.stringify(fake)}, kernel ${JSON.stringify(real)}`);
    if (!step.changes || real.code !== "ok") return true;
    this.#history.push(step.label);
    return (await this.#awaitFreezers()) && this.#replaceTheDead();
  }

  async close(): Promise<void> {
    const { world, workers, locks, programs } = this.#real;
    const { files, processes } = world.ports;
    for (const release of locks) release();
    for (const program of programs) program.close();
    const tree = this.sandboxes.flatMap((sandbox) => treeOf(files, sandbox));
    for (const worker of workers) if (worker.alive) processes.signal(worker.pid, "SIGKILL");
    for (const path of tree) if (files.exists(`${path}/freezer.state`)) files.write(`${path}/freezer.state`, "THAWED");
    await waitFor(() => workers.every((worker) => !worker.alive), "the workers' deaths");
    for (const path of tree.reverse()) files.rmdir(path);
  }

  /** A refusal changes nothing, so it can be tried again, as a read can. */
  async #attemptUntilAgreed(step: Step, fake: Outcome): Promise<Outcome> {
    const first = await attempt(step, this.#real);
    let real = first;
    for (
      let waited = 0;
      !agree(step, fake, real) && !(step.changes && real.code === "ok") && waited < PATIENCE_MS;
      waited += 20
    ) {
      await setTimeout(20);
      real = await attempt(step, this.#real);
    }
    if (real !== first && agree(step, fake, real)) this.#tally.late.push(`${first.code} ${posix.basename(step.label)}`);
    return real;
  }

  async #awaitFreezers(): Promise<boolean> {
    for (const process of this.kernel.processes().filter(({ frozen }) => frozen)) {
      const state =
        cgroupVersion === 2 ? `${process.cgroup()}/cgroup.events` : `${process.cgroup("freezer")}/freezer.state`;
      if (!(await this.play(readStep(state)))) return false;
    }
    return true;
  }

  async #replaceTheDead(): Promise<boolean> {
    await setImmediate();
    for (const [index, uid] of WORKER_UIDS.entries()) {
      const [fake, real] = [this.#fake.workers[index], this.#real.workers[index]];
      for (let waited = 0; !fake?.alive && real?.alive && waited < 5 * PATIENCE_MS; waited += 10) await setTimeout(10);
      if (fake?.alive !== real?.alive)
        return this.#disagree(`worker ${index} lives: fake ${fake?.alive}, kernel ${real?.alive}`);
      if (!fake?.alive) for (const side of [this.#fake, this.#real]) side.workers[index] = await side.world.spawn(uid);
    }
    return true;
  }

  #disagree(what: string): false {
    const history = this.#history.slice(-12).map((label) => `\n    after: ${label}`);
    this.#tally.disagreements.push(
      `seed ${this.#seed}: ${what}${history.reverse().join("")}`.replaceAll(cgroupRoot, ""),
    );
    return false;
  }
}
