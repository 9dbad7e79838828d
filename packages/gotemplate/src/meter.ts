import { errorAt, type Limits, type Source, type TemplateError } from "./errors.ts";
import { isList, type Value } from "./values.ts";

const CHARS_PER_STEP = 32;
const ITEMS_PER_STEP = 4;

/** Knows where a rendering is, and holds it to its limits. */
export class Meter {
  protected at = 0;
  readonly #source: Source;
  readonly #limits: Limits;
  #steps = 0;
  #depth = 0;

  constructor(source: Source, limits: Limits) {
    this.#source = source;
    this.#limits = limits;
  }

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > this.#limits.steps)
      throw this.error(`the template took more than the limit of ${this.#limits.steps} steps`, "steps");
  }

  reserve(size: number): void {
    if (size > this.#limits.size)
      throw this.error(`the output or a value grew past the size limit of ${this.#limits.size}`, "size");
  }

  /** Charges for a string or a list that a function reads or makes. This also bounds what can be held at once. */
  protected weigh(value: Value): void {
    if (typeof value !== "string" && !isList(value)) return;
    this.reserve(value.length);
    this.spend(value.length / (isList(value) ? ITEMS_PER_STEP : CHARS_PER_STEP));
  }

  protected nested<T>(work: () => T): T {
    if (++this.#depth > this.#limits.depth)
      throw this.error(`the template went deeper than the limit of ${this.#limits.depth} levels`, "depth");
    const result = work();
    this.#depth--;
    return result;
  }

  protected error(reason: string, limit?: keyof Limits): TemplateError {
    return errorAt(this.#source, this.at, reason, limit);
  }
}
