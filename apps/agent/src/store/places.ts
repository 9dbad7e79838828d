/** Where a record's latest line lies in the file. */
export interface Place {
  at: number;
  readonly length: number;
}

/** The live records, by name: `<table>/<key>`. */
export class Places {
  readonly #byName = new Map<string, Place>();
  #bytes = 0;

  get bytes(): number {
    return this.#bytes;
  }

  get(name: string): Place | undefined {
    return this.#byName.get(name);
  }

  set(name: string, place: Place | undefined): void {
    this.#bytes += (place?.length ?? 0) - (this.#byName.get(name)?.length ?? 0);
    if (place) this.#byName.set(name, place);
    else this.#byName.delete(name);
  }

  all(): Place[] {
    return [...this.#byName.values()];
  }

  /** In the order of their names. */
  startingWith(prefix: string): Place[] {
    const named = [...this.#byName].filter(([name]) => name.startsWith(prefix));
    return named.sort(([one], [other]) => (one < other ? -1 : 1)).map(([, place]) => place);
  }
}
