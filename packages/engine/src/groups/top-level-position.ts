import {
  type CpuSet,
  type Drift,
  formatCpuSet,
  type Limits,
  parseCpuSet,
  type Release,
  type Stats,
  UnsupportedLimitError,
} from "@cgwarden/core";
import { isSubset, reservesCores, sameSet } from "@cgwarden/core/util";
import type { CoreLedger } from "../cores/ledger.ts";
import { applyCores, decideCores, ownMems, refuseSharingNothing } from "../cores/placement.ts";
import type { Protection } from "../tree/dialect.ts";
import type { Location } from "../tree/layout.ts";
import type { Tree } from "../tree/tree.ts";
import { type Built, buildGroup, giveMems, holdDirectory } from "./build.ts";
import { checkCeiling } from "./ceiling.ts";
import { makeFlatCpuset } from "./container-parent.ts";
import { plusEarlier } from "./earlier-totals.ts";
import { GroupEvents } from "./events.ts";
import { gatherStrays } from "./find.ts";
import type { Position } from "./position.ts";
import { completeMove, prepareArrival } from "./relocate.ts";
import { giveBack } from "./stop.ts";

const NEVER = (): boolean => false;

/** A group's directories, its lock and its cores, any of which may change while it lives. */
export class TopLevelPosition implements Position {
  location: Location;
  earlierTotals: Stats | undefined;
  hasChildren = NEVER;
  readonly events: GroupEvents;
  readonly #tree: Tree;
  readonly #repairTree: () => Promise<void>;
  /** Whether it may have a marker, or a runtime's directories, to remove when it goes. */
  #mayHaveLeftovers = false;
  #release: Release;
  /** The cores that it was last given, to return to after drift. */
  #cores: CpuSet | undefined;

  /** A move that failed after the new directory had become the group's. */
  #unfinishedMove: { readonly from: Location; readonly to: Location } | undefined;

  /** `repairTree` is called under the tree's lock. */
  constructor(tree: Tree, { location, release, cores }: Built, repairTree: () => Promise<void>) {
    this.#repairTree = repairTree;
    this.location = location;
    this.events = new GroupEvents(tree.dialect, () => this.location);
    this.#tree = tree;
    this.#release = release;
    this.#cores = cores;
  }

  get protections(): readonly Protection[] {
    return this.#tree.dialect.protections;
  }

  check(limits: Limits): void {
    checkCeiling(limits, this.#tree.budget, "the budget");
  }

  async containerParent(): Promise<string | undefined> {
    const tree = this.#tree;
    const path = tree.dialect.runtimePath(this.location);
    this.#mayHaveLeftovers ||= path !== undefined;
    if (path !== undefined && tree.layout.pooled) await tree.locked(() => makeFlatCpuset(tree, this.location.name));
    return path;
  }

  planRemoval(applied: Limits | undefined, ended: () => void): () => Promise<void> | undefined {
    const { location } = this;
    const tree = this.#tree;
    const inUse = this.protections.filter(({ limit }) => !applied || applied.memory?.[limit]);
    const isPlain =
      location.place === tree.layout.defaultPlace && applied && !applied.cpuset && !this.#mayHaveLeftovers;
    if (isPlain && inUse.length === 0) return () => void ended();
    const carried = inUse.map((protection) => [protection, protection.of(location)] as const);
    return () =>
      tree.locked(() => {
        giveBack(tree, location, carried);
        ended();
      });
  }

  release(): void {
    this.events.pause();
    this.#release();
  }

  readCores(): Pick<Limits, "cores" | "cpuset"> {
    const { ledger } = this.#tree;
    if (!ledger) return {};
    const cpus = formatCpuSet(this.#confinement(ledger));
    const mems = ownMems(this.#tree, ledger, this.location);
    return { cores: formatCpuSet(this.#reserved(ledger)) || 0, cpuset: { cpus, mems } };
  }

  coreDrift(limits: Limits): Drift[] {
    const { ledger } = this.#tree;
    if (!ledger) return [];
    const drift: Drift[] = [];
    const { cores, cpuset } = limits;
    if (cores !== undefined) {
      const found = this.#reserved(ledger);
      const known = this.#cores?.length === cores ? this.#cores : undefined;
      const list = typeof cores === "string" ? parseCpuSet(cores) : known;
      const numa = ledger.coresOfNode(limits.numaNode);
      const isMisplaced =
        (this.location.place === "reserve" && !reservesCores(limits)) || (numa && !isSubset(found, numa.cores));
      if (isMisplaced || !(list ? sameSet(found, list) : found.length === cores)) {
        drift.push({ limit: "cores", found: formatCpuSet(found) || "0", restored: String(cores) });
      }
    }
    if (cpuset?.cpus !== undefined) {
      const found = formatCpuSet(this.#confinement(ledger));
      const restored = formatCpuSet(parseCpuSet(cpuset.cpus));
      if (found !== restored) drift.push({ limit: "cpuset.cpus", found, restored });
    } else if (cores === 0) {
      const found = formatCpuSet(this.#strayCpus(ledger));
      if (found) drift.push({ limit: "cores", found, restored: "0" });
    }
    return drift;
  }

  async place(limits: Limits, applied: Limits): Promise<void> {
    const tree = this.#tree;
    const { ledger } = tree;
    if (this.#unfinishedMove) await this.finishMove();
    const needsFolder = this.location.place === "pool" && Boolean(limits.cpuset?.mems?.trim());
    if (!ledger || (!needsFolder && this.coreDrift(limits).length === 0)) return;
    if (this.location.place === "flat") {
      const reason = "an older Nomad made this group, and it keeps its cores; restart its task in a new group";
      throw new UnsupportedLimitError([{ limit: "cores", reason }]);
    }
    await tree.locked(async () => {
      const from = this.location;
      this.#mayHaveLeftovers = true;
      const choice = decideCores(tree, ledger, { name: from.name, limits, location: from, preferred: this.#cores });
      if (choice.place === from.place) applyCores(tree, ledger, from, choice.state);
      else if (this.hasChildren()) {
        const reason = "its child groups cannot follow it between shared and reserved cores; make a new group";
        throw new UnsupportedLimitError([{ limit: "cores", reason }]);
      } else {
        const arrival = await prepareArrival(tree, ledger, from, choice, applied);
        this.events.flush();
        if (!tree.layout.pooled) this.earlierTotals = plusEarlier(tree.dialect.stats(from), this.earlierTotals);
        await this.#move(from, arrival.location, arrival.release);
      }
      this.#cores = choice.state.reserved.get(from.name);
    });
  }

  async finishMove(): Promise<Drift[]> {
    if (!this.#unfinishedMove) return [];
    const { from, to } = this.#unfinishedMove;
    await this.#tree.locked(() => this.#move(from, to, undefined));
    return [{ limit: "cores", found: `in ${from.place}`, restored: `in ${to.place}` }];
  }

  async #move(from: Location, to: Location, release: Release | undefined): Promise<void> {
    // Half moved, the old directory's emptiness would be taken for the group's.
    this.events.pause();
    const releaseOld = release && this.#release;
    this.#release = release ?? this.#release;
    this.location = to;
    try {
      await completeMove(this.#tree, from, to);
      this.#unfinishedMove = undefined;
    } catch (error) {
      this.#unfinishedMove = { from, to };
      // Some processes are still in the old directory, so it stays part of the group, to be killed and removed.
      if (from.placed) this.location = { ...to, directories: [...to.directories, from.placed] };
      throw error;
    } finally {
      releaseOld?.();
      this.events.rewatch();
    }
  }

  /** Puts the shared cores right if someone has changed them. One read, if nobody has. */
  async settleShare(): Promise<Drift[]> {
    const { ledger, layout } = this.#tree;
    if (!ledger || this.location.place === "reserve" || this.location.place === "flat" || ledger.isShareSettled())
      return [];
    return this.#tree.locked(() => {
      const state = ledger.read();
      refuseSharingNothing(state);
      const found = formatCpuSet(ledger.cpusOf(layout.share));
      ledger.sync(state);
      const restored = formatCpuSet(ledger.cpusOf(layout.share));
      return found === restored ? [] : [{ limit: "cores", found, restored }];
    });
  }

  rebuild(limits: Limits): Promise<void> {
    const tree = this.#tree;
    const { fs, ledger } = tree;
    return tree.locked(async () => {
      await this.#repairTree();
      const { name, directories, placed } = this.location;
      const missing = directories.filter((directory) => !fs.exists(directory));
      if (missing.length === directories.length) {
        const built = buildGroup(tree, name, limits, this.#cores);
        this.#release();
        this.location = built.location;
        this.#release = built.release;
        this.#cores = built.cores;
        this.earlierTotals = undefined;
      } else {
        for (const directory of missing) fs.create(directory);
        if (missing.includes(directories[0] as string)) {
          this.#release();
          this.#release = holdDirectory(tree, directories[0] as string);
        }
        if (ledger && placed && missing.includes(placed)) {
          giveMems(tree, this.location);
          const request = { name, limits, location: this.location, preferred: this.#cores };
          applyCores(tree, ledger, this.location, decideCores(tree, ledger, request).state);
        }
        // systemd takes processes out of v1 cgroups that it does not know, in the hierarchies that it manages.
        const membership = tree.dialect.membership(this.location);
        if (membership.version === 1) await gatherStrays(tree, this.location, membership.directories);
      }
      this.events.rewatch();
    });
  }

  #reserved(ledger: CoreLedger): CpuSet {
    const { layout } = this.#tree;
    const { name, place } = this.location;
    return place === "reserve" || place === "flat" ? ledger.cpusOf(layout.within(layout.reserve, name)) : [];
  }

  #isMarkedConfined(): boolean {
    const { fs, layout } = this.#tree;
    return this.location.place === "share" && fs.exists(layout.within(layout.confined, this.location.name));
  }

  #confinement(ledger: CoreLedger): CpuSet {
    return this.#isMarkedConfined() ? ledger.cpusOf(this.location.placed as string) : [];
  }

  /** The set that someone else gave a group which should just follow the shared cores. */
  #strayCpus(ledger: CoreLedger): CpuSet {
    const found = this.location.place === "share" ? ledger.cpusOf(this.location.placed as string) : [];
    if (found.length === 0 || this.#isMarkedConfined()) return [];
    return isSubset(ledger.cpusOf(this.#tree.layout.share), found) ? [] : found;
  }
}
