/** The variables that may be named at a place in a template. */
export class Scope {
  readonly #names = new Set(["$"]);
  readonly #added: string[] = [];

  has(name: string): boolean {
    return this.#names.has(name);
  }

  declare(name: string): void {
    if (!this.has(name)) this.#added.push(name);
    this.#names.add(name);
  }

  /** Gives a function that forgets whatever is declared from now on. */
  open(): () => void {
    const { length } = this.#added;
    return () => {
      for (const name of this.#added.splice(length)) this.#names.delete(name);
    };
  }
}
