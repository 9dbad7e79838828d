import { type CpuSet, formatCpuSet, parseCpuSet } from "@cgwarden/core";
import { errnoOf, sameSet, union } from "@cgwarden/core/util";
import { type Cgroupfs, isGone } from "../kernel/cgroupfs.ts";
import type { CpusetFiles } from "../tree/dialect.ts";
import type { Layout } from "../tree/layout.ts";
import { type CoreState, type NumaNode, sharedCores } from "./choose.ts";
import { type CpusetNode, fitWithin, planCpusets } from "./plan.ts";

/**
 * Who has which core. The cpusets under `reserve` are the record, so it survives any crash and every process sees the
 * same; all other cpusets are derived from them. Whoever changes them holds the tree's lock.
 */
export class CoreLedger {
  readonly files: CpusetFiles;
  readonly parent: string;
  readonly #fs: Cgroupfs;
  readonly #layout: Layout;
  /** The text of share's cpuset when this process last knew it to be right. */
  #settledShare: string | undefined;

  constructor(fs: Cgroupfs, layout: Layout, files: CpusetFiles) {
    this.files = files;
    this.parent = layout.splitParent as string;
    this.#fs = fs;
    this.#layout = layout;
  }

  /** The set written in a directory. Empty if it is gone. */
  cpusOf(directory: string): CpuSet {
    return parseCpuSet(this.#fs.readIfPresent(`${directory}/${this.files.cpus}`) ?? "");
  }

  all(): CpuSet {
    return parseCpuSet(this.#fs.read(`${this.parent}/${this.files.effectiveCpus}`));
  }

  mems(): string {
    return this.#fs.read(`${this.parent}/${this.files.effectiveMems}`);
  }

  coresOfNode(node: number | undefined): NumaNode | undefined {
    if (node === undefined) return undefined;
    return { node, cores: parseCpuSet(this.#fs.read(`/sys/devices/system/node/node${node}/cpulist`)) };
  }

  read(): CoreState {
    const layout = this.#layout;
    const sets = (names: string[], folder: string): Map<string, CpuSet> => {
      const entries = names.map((name) => [name, this.cpusOf(layout.within(folder, name))] as const);
      return new Map(entries.filter(([, cores]) => cores.length > 0));
    };
    return {
      all: this.all(),
      reserved: sets(layout.namesIn(layout.reserve), layout.reserve),
      confined: sets(layout.namesIn(layout.confined), layout.share),
    };
  }

  /** One read that tells whether there are shared cores and nobody has touched them since `sync`. */
  isShareSettled(): boolean {
    const found = this.#fs.readIfPresent(`${this.#layout.share}/${this.files.cpus}`);
    return Boolean(found) && found === this.#settledShare;
  }

  /** Whatever would be left with no core if `taker` got the last. It lists every group, so ask only then. */
  sharers(state: CoreState, taker: string): string[] {
    const layout = this.#layout;
    const names = layout.names().filter((name) => !state.reserved.has(name));
    if (names.length > 0) return names;
    // Strangers may be there, and so may a holder whose move out of reserve failed halfway.
    const leaving = new Set(this.#fs.processes(layout.location(taker, layout.defaultPlace).directories));
    return this.#fs.processes([layout.share]).flatMap((pid) => (leaving.has(pid) ? [] : [`pid ${pid}`]));
  }

  /** Makes every cpuset agree with `state`. */
  sync(state: CoreState, shared: CpuSet = sharedCores(state)): void {
    try {
      this.#sync(state, shared, this.#layout.version === 1);
    } catch (error) {
      // Before Linux 5.17, v2 too refuses to narrow a cpuset below a child that has a set of its own.
      if (this.#layout.version === 1 || errnoOf(error) !== "EBUSY") throw error;
      this.#sync(state, shared, true);
    }
    this.#settledShare = formatCpuSet(shared);
  }

  #sync(state: CoreState, shared: CpuSet, visitSharers: boolean): void {
    const layout = this.#layout;
    const leaves = [...state.reserved].map(([name, cores]) => this.node(layout.within(layout.reserve, name), cores));
    const held = union(...state.reserved.values());
    const reserve = this.#mayBecome(layout.reserve, held) ? [this.#folder(layout.reserve, held, leaves)] : [];
    const flat = layout.flatDirectories().flatMap((directory) => {
      const wanted =
        [...state.reserved].find(([name]) => layout.within(this.parent, name) === directory)?.[1] ?? shared;
      return this.#mayBecome(directory, wanted) ? [this.node(directory, wanted)] : [];
    });
    const share = this.#mayBecome(layout.share, shared) ? [this.#shareNode(state, shared, visitSharers)] : [];
    const top = {
      directory: this.parent,
      current: state.all,
      wanted: state.all,
      children: [...share, ...flat, ...reserve],
    };
    const writes = planCpusets(top, layout.version === 2);
    for (const { directory, cores } of writes) this.resize(directory, cores);
  }

  /** `write`, for a planned set: owners remove their groups without the tree's lock, so any may be gone by now. */
  resize(directory: string, cores: CpuSet): void {
    try {
      this.write(directory, cores);
    } catch (error) {
      if (!isGone(error) || [this.parent, this.#layout.share, this.#layout.reserve].includes(directory)) throw error;
    }
  }

  write(directory: string, cores: CpuSet): void {
    const fs = this.#fs;
    const { cpus, mems, effectiveMems } = this.files;
    try {
      fs.write(`${directory}/${cpus}`, formatCpuSet(cores));
    } catch (error) {
      // Before Linux 5.17, a v2 cpuset that inherits its memory nodes takes no change while a child has its own.
      if (errnoOf(error) !== "EBUSY" || fs.read(`${directory}/${mems}`) !== "") throw error;
      if (!fs.children(directory).some((child) => fs.readIfPresent(`${directory}/${child}/${mems}`))) throw error;
      fs.write(`${directory}/${mems}`, fs.read(`${directory}/${effectiveMems}`));
      fs.write(`${directory}/${cpus}`, formatCpuSet(cores));
    }
  }

  /** A group's cpuset with those that its processes made below it, which must follow or the kernel refuses. */
  node(directory: string, wanted: CpuSet, current: CpuSet = this.cpusOf(directory)): CpusetNode {
    const below = sameSet(current, wanted) ? [] : this.#fs.children(directory);
    const children = below.map((child) => {
      const own = this.cpusOf(`${directory}/${child}`);
      const follows = own.length > 0 && sameSet(own, current);
      return this.node(`${directory}/${child}`, follows ? wanted : fitWithin(own, wanted), own);
    });
    return { directory, current, wanted, children };
  }

  #shareNode(state: CoreState, shared: CpuSet, visitSharers: boolean): CpusetNode {
    const layout = this.#layout;
    // On v2 the groups inherit, so one write serves however many there are.
    const names = visitSharers
      ? layout.namesIn(layout.share)
      : [...new Set([...state.confined.keys(), ...layout.namesIn(layout.adopted)])];
    const children = names.flatMap((name) => {
      const directory = layout.within(layout.share, name);
      const confinement = state.confined.get(name);
      if (layout.version === 2 && !confinement && this.cpusOf(directory).length === 0) return [];
      return this.node(directory, fitWithin(confinement ?? shared, shared));
    });
    return this.#folder(layout.share, shared, children);
  }

  #folder(directory: string, wanted: CpuSet, children: CpusetNode[]): CpusetNode {
    return { directory, current: this.cpusOf(directory), wanted, children };
  }

  /** A cpuset with processes is never emptied. They are on their way out, and the next sync empties it. */
  #mayBecome(directory: string, wanted: CpuSet): boolean {
    return wanted.length > 0 || this.#fs.processes([directory]).length === 0;
  }
}
