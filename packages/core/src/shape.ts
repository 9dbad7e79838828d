import { InvalidInputError } from "./errors.ts";

export type Check = (value: unknown, field: string) => void;

const LONGEST_LIST = 1000;

export const rule =
  (accepts: (value: unknown) => boolean, expected: string): Check =>
  (value, field) => {
    if (!accepts(value)) throw new InvalidInputError(field, value, `expected ${expected}`);
  };

const isWhole = (value: unknown, least: number, most: number): boolean =>
  Number.isInteger(value) && (value as number) >= least && (value as number) <= most;

export const whole = (least: number, most: number): Check =>
  rule((value) => isWhole(value, least, most), `a whole number from ${least} to ${most}`);

export const limit = (least: number, most = Number.MAX_SAFE_INTEGER): Check =>
  rule((value) => value === "max" || isWhole(value, least, most), `"max" or a whole number from ${least} to ${most}`);

export const object: Check = rule(
  (value) => typeof value === "object" && value !== null && !Array.isArray(value),
  "an object",
);

/** An unknown key is refused: a misspelt limit would otherwise go unenforced in silence. */
export const fields =
  (checks: Readonly<Record<string, Check>>): Check =>
  (value, field) => {
    object(value, field || "limits");
    for (const key in value as object) {
      const item = (value as Record<string, unknown>)[key];
      const path = field ? `${field}.${key}` : key;
      const check = Object.hasOwn(checks, key) ? checks[key] : undefined;
      if (!check) throw new InvalidInputError("limit", path, `expected one of ${Object.keys(checks).join(", ")}`);
      if (item !== undefined) check(item, path);
    }
  };

export const list =
  (check: Check): Check =>
  (value, field) => {
    if (!Array.isArray(value) || value.length > LONGEST_LIST) {
      throw new InvalidInputError(field, value, `expected a list of at most ${LONGEST_LIST} items`);
    }
    for (const [index, item] of value.entries()) check(item, `${field}[${index}]`);
  };

export const flag: Check = rule((value) => typeof value === "boolean", "true or false");

/** An object whose keys are the user's to choose. */
export const record =
  (checkKey: (key: string) => void, check: Check): Check =>
  (value, field) => {
    object(value, field);
    for (const [key, item] of Object.entries(value as object)) {
      checkKey(key);
      if (item !== undefined) check(item, `${field}.${key}`);
    }
  };
