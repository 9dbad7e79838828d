import { Cron } from "croner";
import { messageOf, UserError } from "./errors.ts";

/** Times here are what a clock on the wall shows, written as if it were UTC. */
export interface CronExpression {
  readonly isEveryHour: boolean;
  /** The first match after `shownMs`, or `Infinity`. */
  next(shownMs: number): number;
}

interface Field {
  readonly name: string;
  readonly least: number;
  readonly most: number;
  readonly names?: readonly string[];
}

const MONTHS = "january february march april may june july august september october november december".split(" ");
const WEEKDAYS = "sunday monday tuesday wednesday thursday friday saturday".split(" ");
const SECOND: Field = { name: "second", least: 0, most: 59 };
const MINUTE: Field = { name: "minute", least: 0, most: 59 };
const HOUR: Field = { name: "hour", least: 0, most: 23 };
const DAY: Field = { name: "day of the month", least: 1, most: 31 };
const MONTH: Field = { name: "month", least: 1, most: 12, names: MONTHS };
const WEEKDAY: Field = { name: "day of the week", least: 0, most: 6, names: WEEKDAYS };
const YEAR: Field = { name: "year", least: 1970, most: 2099 };

const ALIASES: ReadonlyMap<string, string> = new Map([
  ["@yearly", "0 0 1 1 *"],
  ["@annually", "0 0 1 1 *"],
  ["@monthly", "0 0 1 * *"],
  ["@weekly", "0 0 * * 0"],
  ["@daily", "0 0 * * *"],
  ["@hourly", "0 * * * *"],
]);
const LONGEST_EXPRESSION = 512;

/** Reads Nomad's dialect, in which a sixth field is the year and only a seventh adds seconds, and has croner search. */
export function parseCron(text: string): CronExpression {
  try {
    if (text.length > LONGEST_EXPRESSION) throw new Error(`it is longer than ${LONGEST_EXPRESSION} characters`);
    const fields = (ALIASES.get(text.trim()) ?? text).trim().toLowerCase().split(/\s+/);
    if (fields.length < 5 || fields.length > 7)
      throw new Error(`it needs 5, 6 or 7 fields, or to be one of ${[...ALIASES.keys()].join(", ")}`);
    if (fields.length < 7) fields.unshift("0");
    const [second = "", minute = "", hour = "", day = "", month = "", weekday = "", year = "*"] = fields;
    const [hours, months, years] = [listOf(HOUR, hour), listOf(MONTH, month), listOf(YEAR, year)];
    const time = `${listOf(SECOND, second)} ${listOf(MINUTE, minute)} ${hours}`;
    const searches = daysOf(day, weekday).map(
      ([day, weekday]) => new Cron(`${time} ${day} ${months} ${weekday} ${years}`, { utcOffset: 0 }),
    );
    return {
      isEveryHour: hours.split(",").length === 24,
      next: (shownMs) => Math.min(...searches.map((each) => each.nextRun(new Date(shownMs))?.getTime() ?? Infinity)),
    };
  } catch (error) {
    throw new UserError(`The cron ${JSON.stringify(text.slice(0, 80))} is not valid: ${messageOf(error)}.`);
  }
}

/** A day that either field names will do. Each entry with `L`, `W` or `#` is searched for apart from the rest. */
function daysOf(days: string, weekdays: string): (readonly [day: string, weekday: string])[] {
  const alternatives = (field: Field, text: string, special: RegExp): string[] => {
    const [apart, plain] = [new Set<string>(), [] as string[]];
    for (const entry of text.split(",")) {
      const [, value, suffix] = special.exec(entry) ?? [];
      if (suffix) apart.add(`${value === undefined ? "" : numberOf(field, value)}${suffix.toUpperCase()}`);
      else plain.push(entry);
    }
    const listed = plain.length > 0 ? [listOf(field, plain.join(","))] : [];
    return plain.includes("*") || plain.includes("?") ? [] : [...apart, ...listed];
  };
  const all = [
    ...alternatives(DAY, days, /^(?:(\d+)(?=w$)|(?=l))(w|lw?)$/).map((day) => [day, "*"] as const),
    ...alternatives(WEEKDAY, weekdays, /^(\w+)(l|#[1-5])$/).map((weekday) => ["*", weekday] as const),
  ];
  return all.length > 0 ? all : [["*", "*"]];
}

/** Every value written out, as the dialects differ on steps and names. */
function listOf(field: Field, text: string): string {
  const values = new Set<number>();
  for (const entry of text.split(",")) {
    const [isEntry, from, to, step] = /^(?:[*?]|(\w+)(?:-(\w+))?)(?:\/(\d+))?$/.exec(entry) ?? [];
    if (!isEntry) throw notA(field, entry);
    const first = from === undefined ? field.least : numberOf(field, from);
    const alone = from === undefined || step !== undefined ? field.most : first;
    // As in Nomad, a range of weekdays that ends on Sunday stops at Saturday.
    const last = to === undefined ? alone : numberOf(field, to) || (field === WEEKDAY ? field.most : 0);
    if (last < first) throw new Error(`the range "${entry}" runs backwards; write it as two, with a comma`);
    const [stride, longest] = [Number(step ?? 1), Math.min(field.most, 59)];
    if (stride < 1 || stride > longest) throw new Error(`the step of "${entry}" must be from 1 to ${longest}`);
    for (let value = first; value <= last; value += stride) values.add(value);
  }
  return [...values].join(",");
}

function numberOf(field: Field, word: string): number {
  const named = field.names?.findIndex((name) => word === name || word === name.slice(0, 3)) ?? -1;
  if (named >= 0) return field.least + named;
  const value = /^\d+$/.test(word) ? Number(word) : Number.NaN;
  if (field === WEEKDAY && value === 7) return 0;
  if (value >= field.least && value <= field.most) return value;
  throw notA(field, word);
}

function notA({ name, least, most }: Field, word: string): Error {
  const hint = name === YEAR.name ? ". A sixth field is the year; seconds come first only with seven" : "";
  return new Error(`${JSON.stringify(word)} is no ${name}, which is from ${least} to ${most}${hint}`);
}
