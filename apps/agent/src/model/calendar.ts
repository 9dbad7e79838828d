import { cronsOf, type Periodic } from "@cgwarden/jobspec/internal";
import { type CronExpression, parseCron } from "./cron.ts";
import { UserError } from "./errors.ts";

/** How far a zone's clocks are ahead of UTC at a time. */
type Zone = (atMs: number) => number;

const DAY_MS = 86_400_000;
const calendars = new WeakMap<Periodic, { readonly zone: Zone; readonly crons: readonly CronExpression[] }>();

/** The first launch after `afterMs`, or `Infinity`. Throws a `UserError` for a bad cron or time zone. */
export function nextLaunchMs(periodic: Periodic, afterMs: number): number {
  const calendar = calendars.get(periodic) ?? {
    zone: zoneOf(periodic.TimeZone),
    crons: cronsOf(periodic).map(parseCron),
  };
  calendars.set(periodic, calendar);
  const next = (cron: CronExpression): number =>
    (cron.isEveryHour ? nextInterval : nextTime)(cron, calendar.zone, afterMs);
  return Math.min(...calendar.crons.map(next));
}

/** What runs every hour keeps its pace: it runs in both passes of an hour that repeats. */
function nextInterval(cron: CronExpression, zone: Zone, afterMs: number): number {
  for (let fromMs = afterMs, offset = zone(afterMs); ; ) {
    const atMs = cron.next(fromMs + offset) - offset;
    if (atMs === Infinity || zone(atMs) === offset) return atMs;
    fromMs = lastWithOffset(zone, offset, fromMs, atMs);
    offset = zone(++fromMs);
    fromMs--;
  }
}

function lastWithOffset(zone: Zone, offset: number, fromMs: number, toMs: number): number {
  let [low, high] = [fromMs, toMs];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (zone(middle) === offset) low = middle;
    else high = middle;
  }
  return low;
}

/** A time of day comes once: on its first pass if it repeats, and by the old clock if it is skipped. */
function nextTime(cron: CronExpression, zone: Zone, afterMs: number): number {
  let soonestMs = Infinity;
  // Around a change, the match on either clock may be the next.
  for (const offset of new Set([zone(afterMs - DAY_MS), zone(afterMs)])) {
    for (let shownMs = cron.next(afterMs + offset); shownMs < Infinity; shownMs = cron.next(shownMs)) {
      const atMs = instantOf(zone, shownMs);
      if (atMs <= afterMs) continue;
      soonestMs = Math.min(soonestMs, atMs);
      break;
    }
  }
  return soonestMs;
}

function instantOf(zone: Zone, shownMs: number): number {
  const [before, after] = [zone(shownMs - DAY_MS), zone(shownMs + DAY_MS)];
  return shownMs - ([before, after].find((offset) => zone(shownMs - offset) === offset) ?? before);
}

function zoneOf(name: string): Zone {
  // Intl's tables cost megabytes.
  if (name === "" || name === "UTC") return () => 0;
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat("en", {
      timeZone: name === "Local" ? undefined : name,
      timeZoneName: "longOffset",
    });
  } catch {
    throw new UserError(`The time_zone ${JSON.stringify(name)} is not known. Give a name such as "Europe/Berlin".`);
  }
  return (atMs) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(atMs)) ?? [];
    return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  };
}
