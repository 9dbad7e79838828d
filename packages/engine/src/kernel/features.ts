import { errnoOf } from "@cgwarden/core/util";
import { type Cgroupfs, isGone } from "./cgroupfs.ts";
import { HUGE_PAGE_SIZES } from "./common-controllers.ts";

/** Reads one of a group's files. `undefined` means that this host has no such file, never that the group is gone. */
export type ReadFile = (file: string) => string | undefined;

/** The reader for one controller's files, if the group has that controller. v2's own files are `cgroup`'s. */
export type ReaderOf = (controller: string) => ReadFile | undefined;

/** Which control files this kernel has, found by looking at a cgroup of our own. */
export class Features {
  readonly #fs: Cgroupfs;
  readonly #sampleFor: (file: string) => string | undefined;
  readonly #known = new Map<string, boolean>();

  constructor(fs: Cgroupfs, sampleFor: (file: string) => string | undefined) {
    this.#fs = fs;
    this.#sampleFor = sampleFor;
  }

  /** Looks now, while the tree is known to be whole, for the files that decide what is refused. */
  learn(files: readonly string[], hugetlbFile: (size: string) => string): void {
    this.#known.clear();
    for (const file of [...files, ...HUGE_PAGE_SIZES.map(hugetlbFile)]) this.has(file);
  }

  readonly has = (file: string): boolean => {
    let found = this.#known.get(file);
    if (found === undefined) {
      const sample = this.#sampleFor(file);
      found = sample !== undefined && this.#fs.exists(`${sample}/${file}`);
      if (found || sample === undefined || this.#fs.exists(sample)) this.#known.set(file, found);
    }
    return found;
  };

  reader(directory: string | undefined): ReadFile {
    return (file) => {
      if (directory === undefined || this.#known.get(file) === false) return undefined;
      try {
        return this.#fs.read(`${directory}/${file}`);
      } catch (error) {
        // Pressure files exist but cannot be read while PSI is switched off.
        if (errnoOf(error) === "EOPNOTSUPP" || errnoOf(error) === "ENOTSUP") this.#known.set(file, false);
        else if (!isGone(error) || !this.#fs.exists(directory) || this.has(file)) throw error;
        return undefined;
      }
    };
  }
}
