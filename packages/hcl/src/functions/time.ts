import { quote } from "../diagnostics.ts";
import { parseDuration } from "../duration.ts";
import { Failure } from "../values/failure.ts";
import { costPerCharacter, type Functions, ofText } from "./define.ts";

interface Timestamp {
  /** Its UTC fields hold the local time. */
  readonly wallClock: Date;
  /** `Z`, or an offset such as `-08:00`. */
  readonly zone: string;
}

const MONTHS = "January February March April May June July August September October November December".split(" ");
const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

function parseTimestamp(text: string): Timestamp {
  const [, local = "", fraction = "", zone = ""] = /^([\d-]{10}T[\d:]{8})(\.\d+)?(Z|[+-]\d\d:\d\d)$/.exec(text) ?? [];
  const wallClock = new Date(`${local}${fraction.slice(0, 4)}Z`);
  if (!local || !wallClock.toJSON()?.startsWith(local)) {
    throw new Failure(`${quote(text)} is not a timestamp such as "2024-03-05T15:07:09Z".`);
  }
  return { wallClock, zone: zone.endsWith("00:00") ? "Z" : zone };
}

function addTime(text: string, duration: string): string {
  const { wallClock, zone } = parseTimestamp(text);
  const nanos = parseDuration(duration);
  if (nanos === undefined) throw new Failure(`${quote(duration)} is not a duration such as "1h30m".`);
  return new Date(wallClock.getTime() + Math.floor(nanos / 1e6)).toISOString().replace(/\.\d+Z$/, zone);
}

function formatDate(spec: string, text: string): string {
  const { wallClock: time, zone } = parseTimestamp(text);
  const [month = "", day = ""] = [MONTHS[time.getUTCMonth()], DAYS[time.getUTCDay()]];
  const [hour, year] = [time.getUTCHours(), `${time.getUTCFullYear()}`.padStart(4, "0")];
  const offset = zone === "Z" ? "+00:00" : zone;
  const numeric = (value: number): string[] => [`${value}`, `${value}`.padStart(2, "0")];
  // By letter, then by how often it is repeated.
  const forms: Readonly<Record<string, readonly string[]>> = {
    Y: ["", year.slice(2), "", year],
    M: [...numeric(time.getUTCMonth() + 1), month.slice(0, 3), month],
    D: numeric(time.getUTCDate()),
    E: ["", "", day.slice(0, 3), day],
    h: numeric(hour),
    H: numeric(hour % 12 || 12),
    A: ["", hour < 12 ? "AM" : "PM"],
    a: ["", hour < 12 ? "am" : "pm"],
    m: numeric(time.getUTCMinutes()),
    s: numeric(time.getUTCSeconds()),
    Z: [zone, "", zone === "Z" ? "UTC" : offset.replace(":", ""), offset.replace(":", ""), offset],
  };
  return spec.replace(/''|'(?:[^']|''){0,1000}'|'|([a-zA-Z])\1*/g, (part, letter: string | undefined) => {
    if (part === "''") return "'";
    const form = letter ? forms[letter]?.[part.length - 1] : part.slice(1, -1).replaceAll("''", "'");
    if (!form) throw new Failure(`${quote(part)} is not a date format. Put plain letters between single quotes.`);
    return form;
  });
}

export const timeFunctions: Functions = {
  formatdate: { ...ofText(formatDate), cost: costPerCharacter },
  timeadd: { ...ofText(addTime), cost: costPerCharacter },
};
