import type { Cgroupfs } from "../kernel/cgroupfs.ts";

/**
 * Where a group sits in the hierarchy that has cpusets. `pool` is v1's `share` itself, which holds the processes of
 * many groups; `flat` is directly below the parent, where Nomad before 1.7 put everything.
 */
export type Place = "reserve" | "share" | "pool" | "flat";

export interface Location {
  readonly name: string;
  readonly place: Place;
  /** The directories that are this group's alone. Its owner locks the first. */
  readonly directories: readonly string[];
  /** The one of them that `place` decides. */
  readonly placed: string | undefined;
}

export interface DirectoryNames {
  readonly groupSuffix: string;
  readonly folderSuffix: string;
  /** Directories in the parent that we make for processes of no group. */
  readonly leaves: readonly string[];
  /** Whether a directory of this group name, directly in the parent, is ours or Nomad's. Others are strangers'. */
  canBeFlat(name: string): boolean;
}

export interface LayoutOptions {
  readonly version: 1 | 2;
  readonly names: DirectoryNames;
  /** The parent's directory in each v1 hierarchy without cpusets. */
  readonly plainParents: readonly string[];
  /** The parent's directory on v2, or in the v1 hierarchy with cpusets. */
  readonly splitParent: string | undefined;
  /** Cpuset is mounted alone, so groups that share cores can share one directory there. */
  readonly pooled: boolean;
}

const OWN_PLACES: readonly Place[] = ["flat", "reserve", "share"];

/** The names of the directories under one parent. */
export class Layout {
  readonly version: 1 | 2;
  readonly plainParents: readonly string[];
  readonly splitParent: string | undefined;
  readonly pooled: boolean;
  readonly share: string;
  readonly reserve: string;
  /** An empty cgroup here marks a group with `cpuset.cpus`, so that reserving a core need not read every group. */
  readonly confined: string;
  /** An empty cgroup here marks a group with a set that it does not inherit, which we keep in step with who owns what. */
  readonly adopted: string;
  /** Locked by whoever changes which groups exist or who has which core. */
  readonly lockDirectory: string;
  readonly #fs: Cgroupfs;
  readonly #names: DirectoryNames;

  constructor(fs: Cgroupfs, { version, names, plainParents, splitParent, pooled }: LayoutOptions) {
    const folder = (name: string): string => `${splitParent}/${name}${names.folderSuffix}`;
    this.version = version;
    this.plainParents = plainParents;
    this.splitParent = splitParent;
    this.pooled = pooled;
    this.share = folder("share");
    this.reserve = folder("reserve");
    this.confined = folder("confined");
    this.adopted = folder("adopted");
    this.lockDirectory = (plainParents[0] ?? splitParent) as string;
    this.#fs = fs;
    this.#names = names;
  }

  /** Where a group goes that asks nothing of its cpuset. */
  get defaultPlace(): Place {
    return this.pooled || !this.splitParent ? "pool" : "share";
  }

  within(folder: string, name: string): string {
    return `${folder}/${name}${this.#names.groupSuffix}`;
  }

  location(name: string, place: Place): Location {
    const directories = this.plainParents.map((parent) => `${parent}/${name}`);
    const placed = this.#placed(name, place);
    if (placed) directories.push(placed);
    return { name, place, directories, placed };
  }

  /** The parent itself, for its own limits. */
  get top(): Location {
    const placed = this.splitParent;
    return { name: "", place: "flat", directories: [...this.plainParents, ...(placed ? [placed] : [])], placed };
  }

  /** Its name is a path from the top-level group. */
  childOf({ name, place, directories, placed }: Location, child: string): Location {
    return {
      name: `${name}/${child}`,
      place,
      directories: directories.map((directory) => this.within(directory, child)),
      placed: placed && this.within(placed, child),
    };
  }

  /** The groups that have a directory in `folder`. */
  namesIn(folder: string): string[] {
    const { groupSuffix, canBeFlat } = this.#names;
    const children = this.#fs.children(folder).filter((child) => child.endsWith(groupSuffix));
    const names = children.map((child) => child.slice(0, child.length - groupSuffix.length));
    return folder === this.splitParent ? names.filter(canBeFlat) : names;
  }

  get folders(): string[] {
    return this.splitParent ? [this.share, this.reserve, this.confined, this.adopted] : [];
  }

  /** What is ours directly in the parent, beside the folders. */
  flatDirectories(): string[] {
    const parent = this.splitParent as string;
    const leaves = this.#names.leaves.map((leaf) => `${parent}/${leaf}`).filter((leaf) => this.#fs.exists(leaf));
    return [...this.namesIn(parent).map((name) => this.within(parent, name)), ...leaves];
  }

  canBeFlat(name: string): boolean {
    return this.#names.canBeFlat(name);
  }

  names(): string[] {
    const folders = [...this.plainParents, ...(this.splitParent ? [this.splitParent, this.share, this.reserve] : [])];
    return [...new Set(folders.flatMap((folder) => this.namesIn(folder)))].sort();
  }

  /** The places where `name` has a directory. Two mean an adopted group, or a move that was cut short. */
  placesOf(name: string, except?: Place): Place[] {
    if (!this.splitParent) return [];
    const places = this.canBeFlat(name) ? OWN_PLACES : OWN_PLACES.slice(1);
    return places.filter((place) => place !== except && this.#fs.exists(this.#placed(name, place) as string));
  }

  #placed(name: string, place: Place): string | undefined {
    const folder = place === "pool" ? undefined : place === "flat" ? this.splitParent : this[place];
    return folder && this.within(folder, name);
  }

  /** Every directory that `name` has now, markers included. The one to lock is first. */
  directoriesOf(name: string): string[] {
    const plain = this.location(name, "pool").directories;
    const markers = this.splitParent ? [this.within(this.confined, name), this.within(this.adopted, name)] : [];
    const exists = (directory: string): boolean => this.#fs.exists(directory);
    const placed = this.placesOf(name).map((place) => this.location(name, place).placed as string);
    return [...plain.filter(exists), ...placed, ...markers.filter(exists)];
  }
}
