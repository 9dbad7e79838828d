import { compileRegex, regexWeight } from "@cgwarden/hcl/internal";
import { AccessError } from "../../model/access-error.ts";
import { type Found, lookUp, unusable } from "./fields.ts";
import { type Comparison, type Expression, type Loop, type Path, parseFilter } from "./parse.ts";

/** A step is about one comparison. One record is judged without a pause, so its share is small. */
const LIMITS = { characters: 4096, patternWeight: 2000, stepsForRecord: 100_000, steps: 5_000_000 } as const;
const CHARACTERS_PER_STEP = { search: 256, pattern: 16 } as const;

type Variables = ReadonlyMap<string, Found>;

/** One request's filter, with the work that it may still do. */
export class Filter {
  readonly #expression: Expression;
  readonly #patterns = new Map<string, (text: string) => boolean>();
  #patternWeight = 0;
  #steps = 0;
  #stepLimit = 0;

  constructor(text: string) {
    if (text.length > LIMITS.characters) throw tooCostly(`it is longer than ${LIMITS.characters} characters`);
    this.#expression = parseFilter(text);
    this.#compilePatterns(this.#expression);
  }

  accepts(record: object): boolean {
    this.#stepLimit = Math.min(LIMITS.steps, this.#steps + LIMITS.stepsForRecord);
    return this.#holds(this.#expression, record, new Map());
  }

  #compilePatterns(expression: Expression): void {
    if ("terms" in expression) for (const term of expression.terms) this.#compilePatterns(term);
    if ("term" in expression) this.#compilePatterns(expression.term);
    if ("body" in expression) this.#compilePatterns(expression.body);
    if (expression.kind !== "matches") return;
    const weight = regexWeight(expression.value) + 1;
    this.#patternWeight += weight;
    if (this.#patternWeight > LIMITS.patternWeight)
      throw tooCostly(`with their repeats written out, its patterns have over ${LIMITS.patternWeight} items`);
    const regex = compileRegex(expression.value);
    if (typeof regex === "string") throw unusable(expression.path, `the pattern is not valid: ${regex}`);
    this.#patterns.set(expression.value, (text) => {
      this.#spend((weight * text.length) / CHARACTERS_PER_STEP.pattern);
      return regex.matcher(text).find();
    });
  }

  #holds(expression: Expression, record: object, variables: Variables): boolean {
    this.#spend("path" in expression ? expression.path.length : 1);
    const holds = (term: Expression): boolean => this.#holds(term, record, variables);
    if ("terms" in expression) return expression.terms[expression.kind === "and" ? "every" : "some"](holds);
    if ("term" in expression) return !holds(expression.term);
    const { value } = lookUp(expression.path, record, variables);
    if ("body" in expression) return this.#loop(expression, value ?? [], record, variables);
    return this.#compare(expression, value);
  }

  #loop({ kind, path, names, body }: Loop, collection: unknown, record: object, outer: Variables): boolean {
    const [first = "", second] = names;
    const isList = Array.isArray(collection);
    const variables = new Map(outer);
    const bind = (name: string, value: unknown): unknown => variables.set(name, { name, value });
    this.#spend(outer.size);
    return this.#entries(path, collection)[kind === "all" ? "every" : "some"](([key, value]) => {
      bind(first, !isList ? key : second ? Number(key) : value);
      if (second) bind(second, value);
      return this.#holds(body, record, variables);
    });
  }

  #compare({ kind, path, value: wanted }: Comparison, value: unknown): boolean {
    if (value === null || value === undefined) return kind === "nil" || kind === "empty";
    if (kind === "nil") return false;
    if (kind === "equals") return equals(path, value, wanted);
    if (typeof value === "string") {
      this.#spend(value.length / CHARACTERS_PER_STEP.search);
      if (kind === "matches") return this.#patterns.get(wanted)?.(value) === true;
      return kind === "empty" ? value === "" : value.includes(wanted);
    }
    if (kind === "matches") throw unusable(path, "only text can match a pattern");
    const entries = this.#entries(path, value);
    if (kind === "empty") return entries.length === 0;
    return entries.some(([key, item]) => (Array.isArray(value) ? equals(path, item, wanted) : key === wanted));
  }

  #entries(path: Path, collection: unknown): [string, unknown][] {
    if (typeof collection !== "object" || collection === null)
      throw unusable(path, `it is a ${typeof collection}, not a list or a map`);
    const entries = Object.entries(collection);
    this.#spend(entries.length);
    return entries;
  }

  #spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps <= this.#stepLimit) return;
    const limit =
      this.#steps > LIMITS.steps ? `${LIMITS.steps} steps` : `${LIMITS.stepsForRecord} steps for one record`;
    throw tooCostly(`it takes over ${limit}`);
  }
}

/** The field's type says how the filter's text is read. */
function equals(path: Path, value: unknown, wanted: string): boolean {
  if (typeof value === "string") return value === wanted;
  if (typeof value === "number" && wanted.trim() !== "" && Number.isFinite(+wanted)) return value === +wanted;
  if (typeof value === "boolean" && /^(1|t|true|0|f|false)$/i.test(wanted)) return value === /^[1t]/i.test(wanted);
  if (typeof value === "object") throw unusable(path, "a list, a map or a record cannot equal a value");
  throw unusable(path, `it is a ${typeof value}, and ${JSON.stringify(wanted)} is not`);
}

function tooCostly(reason: string): AccessError {
  return new AccessError(400, `The filter is too costly: ${reason}. Simplify it, or narrow the list with "prefix"`);
}
