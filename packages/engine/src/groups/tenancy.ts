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
import type { Devices } from "../tree/dialect.ts";
import type { Location } from "../tree/layout.ts";
import type { Tree } from "../tree/tree.ts";
import { type Built, buildGroup, giveMems, holdDirectory } from "./build.ts";
import { plusEarlier } from "./earlier-totals.ts";
import { GroupEvents } from "./events.ts";
import { gatherStrays } from "./find.ts";
import { completeMove, prepareArrival } from "./relocate.ts";

/** A held group's place in the tree: its directories, its lock and its cores, any of which may change while it lives. */
export class Tenancy {
  location: Location;
  /** What it had counted in directories that it has left. */
  carried: Stats | undefined;
  /** Whether it may have a marker to remove when it goes. */
  wasReplaced = false;
  readonly events: GroupEvents;
  readonly #tree: Tree;
  #release: Release;
  /** The cores that it was last given, to return to after drift. */
  #cores: CpuSet | undefined;

  /** A move that failed after the new directory had become the group's. */
  #unfinishedMove: { readonly from: Location; readonly to: Location } | undefined;

  constructor(tree: Tree, { location, release, cores }: Built) {
    this.location = location;
    this.events = new GroupEvents(tree.dialect, () => this.location);
    this.#tree = tree;
    this.#release = release;
    this.#cores = cores;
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

  /** How the group's cores differ from those that `limits` names. Takes no lock. */
  coreDrift(limits: Limits): Drift[] {
    const { ledger } = this.#tree;
    if (!ledger) return [];
    const drift: Drift[] = [];
    const { cores, cpuset } = limits;
    if (cores !== undefined) {
      const found = this.#reserved(ledger);
      const known = this.#cores?.length === cores ? this.#cores : undefined;
      const list = typeof cores === "string" ? parseCpuSet(cores) : known;
      const isMisplaced = this.location.place === "reserve" && !reservesCores(limits);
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

  /** Gives the group the cores that `limits` names, moving it if need be. */
  async place(limits: Limits, knownDevices: Devices | undefined): Promise<void> {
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
      this.wasReplaced = true;
      const choice = decideCores(tree, ledger, { name: from.name, limits, location: from, preferred: this.#cores });
      if (choice.place === from.place) applyCores(tree, ledger, from, choice.state);
      else {
        const arrival = await prepareArrival(tree, ledger, from, choice, knownDevices);
        this.events.flush();
        if (!tree.layout.pooled) this.carried = plusEarlier(tree.dialect.stats(from), this.carried);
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

  /** Brings back the directories that are gone, and the processes that were taken out of some of them. */
  rebuild(limits: Limits, prepareTree: () => Promise<void>): Promise<void> {
    const tree = this.#tree;
    const { fs, ledger } = tree;
    return tree.locked(async () => {
      await prepareTree();
      const { name, directories, placed } = this.location;
      const missing = directories.filter((directory) => !fs.exists(directory));
      if (missing.length === directories.length) {
        const built = buildGroup(tree, name, limits, this.#cores);
        this.#release();
        this.location = built.location;
        this.#release = built.release;
        this.#cores = built.cores;
        this.carried = undefined;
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
