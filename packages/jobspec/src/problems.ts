import { type Diagnostic, HclError, HclLimitError, type Place } from "@cgwarden/hcl";
import { diagnose } from "@cgwarden/hcl/internal";

/** Everything found wrong with a job. `message` is ready to print. */
export class JobError extends HclError {
  override readonly name: string = "JobError";
}

interface Origin {
  self?: Place;
  fields?: Map<string, Place>;
  /** The origins of the objects that this one was made from. Later ones win. */
  layers?: readonly Origin[];
}

/** Where each object of a job, and each of its fields, was written. Kept aside so that jobs stay plain data. */
const origins = new WeakMap<object, Origin>();

export function setPlace(object: object, field: string | undefined, place: Place | undefined): void {
  if (!place) return;
  const origin = origins.get(object) ?? {};
  origins.set(object, origin);
  if (field === undefined) origin.self = place;
  else origin.fields = (origin.fields ?? new Map()).set(field, place);
}

/** The field's place if it was written, else the object's. */
export function placeOf(object: object, field?: string): Place | undefined {
  const origin = origins.get(object);
  return origin && (search(origin, field) ?? search(origin, undefined));
}

function search(origin: Origin, field: string | undefined): Place | undefined {
  const own = field === undefined ? origin.self : origin.fields?.get(field);
  return (origin.layers ?? []).reduceRight((found, layer) => found ?? search(layer, field), own);
}

/** Gives a new object the places of those that it was made from. */
export function withPlaces<T extends object>(target: T, ...sources: readonly object[]): T {
  const layers = sources.flatMap((source) => origins.get(source) ?? []);
  if (layers.length > 0) origins.set(target, { layers });
  return target;
}

const MAX_PROBLEMS = 100;

/** Collects problems, so that one run reports them all. */
export class Problems {
  readonly #found = new Map<string, Diagnostic>();

  /** Once full, there is no use in looking for more. */
  get full(): boolean {
    return this.#found.size >= MAX_PROBLEMS;
  }

  add(message: string, place?: Place): void {
    const key = `${place?.start} ${message}`;
    if (!this.full && !this.#found.has(key)) this.#found.set(key, diagnose(message, place));
  }

  /** The result of `work`, or `undefined` after noting why there is none. A passed limit ends the search. */
  attempt<T>(work: () => T): T | undefined {
    try {
      return this.full ? undefined : work();
    } catch (error) {
      if (!(error instanceof HclError) || error instanceof HclLimitError) throw error;
      for (const found of error.diagnostics) {
        this.#found.set(`${found.position?.line}:${found.position?.column} ${found.message}`, found);
      }
      return undefined;
    }
  }

  /** In the order of the file. */
  list(): Diagnostic[] {
    const sorted = inFileOrder([...this.#found.values()]);
    return this.full ? [...sorted, { message: `Only the first ${MAX_PROBLEMS} problems are shown.` }] : sorted;
  }

  throwIfAny(): void {
    if (this.#found.size > 0) throw new JobError(this.list());
  }
}

export function inFileOrder(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const line = ({ position }: Diagnostic): number => position?.line ?? Number.MAX_SAFE_INTEGER;
  return diagnostics.toSorted((a, b) => line(a) - line(b));
}
