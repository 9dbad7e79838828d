/** A moment, and the zone in which it is shown. */
export interface Time {
  readonly nanos: bigint;
  readonly offsetSeconds: number;
  readonly zone: string;
}

export const SECOND = 1_000_000_000n;
export const RFC3339 = "2006-01-02T15:04:05Z07:00";
const MONTHS = "January February March April May June July August September October November December".split(" ");
const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
// Go's layouts spell out one reference time, Mon Jan 2 15:04:05 MST 2006.
const PART =
  /(January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|2006|002|__2|_2(?!006)|0[1-6]|15|[1-5]|PM|pm|[-Z]07(?::00:00|0000|:00|00)?|[.,](?:0+|9+)(?!\d))/;

const padded = (value: number | bigint, width = 2, fill = "0"): string => `${value}`.padStart(width, fill);
const fractionOf = (nanos: bigint): bigint => ((nanos % SECOND) + SECOND) % SECOND;
export const secondsOf = ({ nanos }: Time): bigint => (nanos - fractionOf(nanos)) / SECOND;

function offset(seconds: number, part: string): string {
  if (seconds === 0 && part.startsWith("Z")) return "Z";
  const size = Math.abs(seconds);
  const fields = [Math.floor(size / 3600), Math.floor(size / 60) % 60, size % 60];
  return (seconds < 0 ? "-" : "+") + part.slice(1).replace(/\d\d/g, () => padded(fields.shift() ?? 0));
}

export function formatTime(time: Time, layout: string): string {
  const date = new Date((Number(secondsOf(time)) + time.offsetSeconds) * 1000);
  const [year, month, day, hour] = [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate(), date.getUTCHours()];
  const yearDay = 1 + Math.round((date.getTime() - new Date(date).setUTCMonth(0, 1)) / 86_400_000);
  const [January = "", Monday = "", PM] = [MONTHS[month], DAYS[date.getUTCDay()], hour < 12 ? "AM" : "PM"];
  const numbers = [month + 1, day, hour % 12 || 12, date.getUTCMinutes(), date.getUTCSeconds(), year % 100];
  const words: Record<string, string> = {
    ...{ January, Jan: January.slice(0, 3), Monday, Mon: Monday.slice(0, 3), PM, pm: PM.toLowerCase() },
    ...{ 2006: padded(year, 4), 15: padded(hour), MST: time.zone || offset(time.offsetSeconds, "-0700") },
    ...{ _2: padded(day, 2, " "), __2: padded(yearDay, 3, " "), "002": padded(yearDay, 3) },
  };
  return layout.replace(new RegExp(PART, "g"), (part) => {
    if (/^[-Z]/.test(part)) return offset(time.offsetSeconds, part);
    if (!/^[.,]/.test(part)) return words[part] ?? padded(numbers[Number(part) - 1] ?? 0, part.length);
    const fraction = part.charAt(0) + padded(fractionOf(time.nanos), 9).slice(0, part.length - 1);
    return part.endsWith("9") ? fraction.replace(/[.,]?0*$/, "") : fraction;
  });
}

/** The field that a part of a layout fills, and what it looks like. */
function readerOf(part: string, next: string): [field: string, pattern: string] {
  if (/^[-Z]/.test(part)) return ["offset", `${part[0] === "Z" ? "Z|" : ""}[+-]${part.slice(1).replace(/\d/g, "\\d")}`];
  if (/^[.,]/.test(part)) return ["fraction", part.endsWith("9") ? "(?:[.,]\\d+)?" : `[.,]\\d{${part.length - 1}}`];
  const names = part.startsWith("Jan") ? MONTHS : part.startsWith("Mon") ? DAYS : undefined;
  if (names) return [part.slice(0, 3), names.map((name) => (part.length > 3 ? name : name.slice(0, 3))).join("|")];
  const fixed = { 2006: "\\d{4}", MST: "[A-Z]{3,5}", PM: "[AP]M", pm: "[AP]M", "002": "\\d{3}", __2: " {0,2}\\d{1,3}" }[
    part
  ];
  if (fixed) return [part === "__2" ? "002" : part.toUpperCase(), fixed];
  const digits = part.startsWith("0") ? "\\d\\d" : part === "_2" ? " ?\\d\\d?" : "\\d\\d?";
  // Seconds may bring a fraction that the layout does not mention.
  return [part.replace(/^[0_]/, ""), /^0?5$/.test(part) && !/^[.,]/.test(next) ? `${digits}(?:[.,]\\d+)?` : digits];
}

function readFields(layout: string, text: string): Map<string, string> | undefined {
  const fields = new Map<string, string>();
  const pieces = layout.split(PART);
  let at = 0;
  for (const [index, piece] of pieces.entries()) {
    const [field, pattern] =
      index % 2
        ? readerOf(piece, pieces[index + 2] ?? "")
        : ["", piece.replace(/[^\w ]/g, "\\$&").replace(/ +/g, " +")];
    const found = new RegExp(`^(?:${pattern})`, "i").exec(text.slice(at))?.[0];
    if (found === undefined) return undefined;
    fields.set(field, found);
    at += found.length;
  }
  return at === text.length ? fields : undefined;
}

export function inLocalZone(nanos: bigint): Time {
  const offsetSeconds = -60 * new Date(Number(nanos / 1_000_000n)).getTimezoneOffset() || 0;
  return { nanos, offsetSeconds, zone: offsetSeconds === 0 ? "UTC" : "" };
}

/** `time.ParseInLocation`, in the host's zone. */
export function parseTime(layout: string, text: string): Time | undefined {
  const fields = readFields(layout, text);
  if (!fields) return undefined;
  const number = (field: string, fallback = 0): number => Number.parseInt(fields.get(field) ?? `${fallback}`, 10);
  const named = MONTHS.findIndex((name) => name.toLowerCase().startsWith(fields.get("Jan")?.toLowerCase() ?? ""));
  const year = number("2006", fields.has("6") ? number("6") + (number("6") < 69 ? 2000 : 1900) : 0);
  const [month, day, clock] = [number("1", named + 1) - 1, number("2", 1), number("15", number("3"))];
  const hour = fields.has("PM") ? (clock % 12) + (/p/i.test(fields.get("PM") ?? "") ? 12 : 0) : clock;
  const date = new Date(new Date(0).setUTCFullYear(year, month, day));
  if (date.getUTCMonth() !== month || hour > 23 || number("3") > 12 || number("4") > 59 || number("5") > 59)
    return undefined;
  if (fields.has("002")) date.setUTCMonth(0, number("002"));
  const fraction = (fields.get("fraction") ?? fields.get("5"))?.split(/[.,]/)[1] ?? "";
  const shown = BigInt(date.setUTCHours(hour, number("4"), number("5"))) * 1_000_000n;
  const written = fields.get("offset");
  const [hours = 0, minutes = 0, seconds = 0] = written?.match(/\d\d/g)?.map(Number) ?? [];
  const stated = (hours * 3600 + minutes * 60 + seconds) * (written?.startsWith("-") ? -1 : 1);
  const offsetSeconds = written || fields.has("MST") ? stated : inLocalZone(shown).offsetSeconds;
  const nanos = shown - BigInt(offsetSeconds) * SECOND + BigInt(fraction.slice(0, 9).padEnd(9, "0"));
  return { nanos, offsetSeconds, zone: fields.get("MST") ?? (offsetSeconds === 0 ? "UTC" : "") };
}
