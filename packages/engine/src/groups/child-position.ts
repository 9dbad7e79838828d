import {
  type Drift,
  formatCpuSet,
  InvalidInputError,
  KernelError,
  type Limits,
  parseCpuSet,
  UnsupportedLimitError,
} from "@cgwarden/core";
import { isSubset, reservesCores } from "@cgwarden/core/util";
import type { Protection } from "../tree/dialect.ts";
import type { Location } from "../tree/layout.ts";
import type { Tree } from "../tree/tree.ts";
import { checkCeiling } from "./ceiling.ts";
import { GroupEvents } from "./events.ts";
import { gatherStrays } from "./find.ts";
import type { Position } from "./position.ts";

/** A group inside another. Whoever holds the top-level group holds all below it, so it takes no lock. */
export class ChildPosition implements Position {
  readonly location: Location;
  readonly events: GroupEvents;
  /** Its parent protects the same memory, so nothing above needs more. */
  readonly protections: readonly Protection[] = [];
  hasChildren = (): boolean => false;
  readonly #tree: Tree;
  readonly #parent: Position;

  constructor(tree: Tree, parent: Position, name: string) {
    this.location = tree.layout.childOf(parent.location, name);
    this.events = new GroupEvents(tree.dialect, () => this.location);
    this.#tree = tree;
    this.#parent = parent;
  }

  check(limits: Limits): void {
    const { dialect, ledger } = this.#tree;
    const parent = this.#parent.location;
    if (reservesCores(limits))
      throw new InvalidInputError("cores", limits.cores, "only a top-level group reserves cores; use cpuset.cpus");
    for (const key of ["cpus", "mems"] as const) {
      const asked = limits.cpuset?.[key]?.trim();
      if (!asked || !ledger) continue;
      if (parent.place !== "reserve") {
        const reason = "shared cores come and go, so a child is confined only under a group that has cores";
        throw new UnsupportedLimitError([{ limit: `cpuset.${key}`, reason }]);
      }
      const most = this.#parentSet(key);
      if (!isSubset(parseCpuSet(asked), parseCpuSet(most)))
        throw new InvalidInputError(`cpuset.${key}`, asked, `its parent ${parent.name} has only ${most}`);
    }
    const { cpu, memory, pids, hugetlb, misc } = limits;
    if (!(cpu || memory || pids || hugetlb || misc)) return;
    const floors = dialect.protections.map(({ limit }) => `memory.${limit}`);
    const found = dialect.readLimits(parent);
    checkCeiling(limits, { ...found, memory: { minBytes: 0, ...found.memory } }, `its parent ${parent.name}`, floors);
    this.#parent.check({ cpu, memory, pids, hugetlb, misc });
  }

  #parentSet(key: "cpus" | "mems"): string {
    const files = this.#tree.ledger?.files;
    return this.#tree.fs.read(
      `${this.#parent.location.placed}/${files?.[key === "cpus" ? "effectiveCpus" : "effectiveMems"]}`,
    );
  }

  /** Makes those of its directories that `directories` names. */
  make(directories: readonly string[]): void {
    const { fs, layout, ledger, dialect } = this.#tree;
    const parent = this.#parent.location;
    const processes = fs.ownProcesses(parent.directories[0] as string);
    if (processes.length > 0) {
      const hint = `a group has processes or children, and it has ${fs.describeProcesses(processes)}`;
      throw new KernelError({ operation: "create a child in", path: dialect.path(parent), code: "EBUSY", hint });
    }
    for (const directory of directories) fs.create(directory);
    dialect.nesting?.open(parent);
    const { placed } = this.location;
    // A new v1 cpuset is empty, and takes no process.
    if (layout.version === 1 && ledger && placed && directories.includes(placed))
      for (const key of ["mems", "cpus"] as const) fs.write(`${placed}/${ledger.files[key]}`, this.#parentSet(key));
  }

  async place(limits: Limits): Promise<void> {
    const { ledger } = this.#tree;
    for (const { restored } of this.coreDrift(limits))
      ledger?.write(this.location.placed as string, parseCpuSet(restored || this.#parentSet("cpus")));
  }

  readCores(): Pick<Limits, "cores" | "cpuset"> {
    if (!this.#tree.ledger) return {};
    return { cores: 0, cpuset: { cpus: this.#ownSet("cpus"), mems: this.#ownSet("mems") } };
  }

  /** Nothing, if it has all of its parent's. */
  #ownSet(key: "cpus" | "mems"): string {
    const { fs, ledger } = this.#tree;
    const found = ledger && this.location.placed && fs.read(`${this.location.placed}/${ledger.files[key]}`);
    return !found || found === this.#parentSet(key) ? "" : found;
  }

  coreDrift({ cpuset }: Limits): Drift[] {
    if (cpuset?.cpus === undefined || !this.#tree.ledger || !this.location.placed) return [];
    const [found, restored] = [this.#ownSet("cpus"), formatCpuSet(parseCpuSet(cpuset.cpus))];
    const holds = found === restored || (found === "" && restored === this.#parentSet("cpus"));
    return holds ? [] : [{ limit: "cpuset.cpus", found, restored }];
  }

  async rebuild(): Promise<void> {
    const tree = this.#tree;
    this.make(this.location.directories.filter((directory) => !tree.fs.exists(directory)));
    const membership = tree.dialect.membership(this.location);
    if (membership.version === 1) await gatherStrays(tree, this.location, membership.directories);
    this.events.rewatch();
  }

  async containerParent(): Promise<string | undefined> {
    const { layout, dialect } = this.#tree;
    return layout.version === 2 ? dialect.runtimePath(this.location) : undefined;
  }

  planRemoval(_: Limits | undefined, ended: () => void): () => undefined {
    return () => {
      ended();
      this.tidyParent();
      return undefined;
    };
  }

  /** A parent whose last child has gone takes processes again. */
  tidyParent(): void {
    const { fs, dialect } = this.#tree;
    const parent = this.#parent.location;
    if (dialect.nesting && fs.children(dialect.path(parent)).length === 0) dialect.nesting.close(parent);
  }

  release(): void {
    this.events.pause();
  }
}
