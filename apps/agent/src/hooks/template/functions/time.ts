import { type Functions, func, Struct, type Value } from "@cgwarden/gotemplate";
import { ofText, wrongType } from "./support.ts";
import { formatTime, inLocalZone, SECOND, secondsOf, type Time } from "./time-layout.ts";

const times = new WeakMap<Struct, Time>();
export const ZERO_TIME: Time = { nanos: -62_135_596_800n * SECOND, offsetSeconds: 0, zone: "UTC" };

export const timeOf = (value: Value): Time | undefined => (value instanceof Struct ? times.get(value) : undefined);
export const asTime = (value: Value): Time => timeOf(value) ?? wrongType("a time", value);
export const inUtc = (nanos: bigint): Time => ({ ...ZERO_TIME, nanos });

function methodsOf(time: Time): Functions {
  const number = (layout: string) => func([], () => BigInt(formatTime(time, layout)));
  const text = (layout: string) => func([], () => formatTime(time, layout));
  return {
    String: text("2006-01-02 15:04:05.999999999 -0700 MST"),
    MarshalJSON: text('"2006-01-02T15:04:05.999999999Z07:00"'),
    Format: ofText((layout) => formatTime(time, layout)),
    Unix: func([], () => secondsOf(time)),
    UnixMilli: func([], () => time.nanos / 1_000_000n),
    UnixNano: func([], () => BigInt.asIntN(64, time.nanos)),
    UTC: func([], () => timeValue(inUtc(time.nanos))),
    Local: func([], () => goTime(time.nanos)),
    Add: func(["int"], (nanos) => timeValue({ ...time, nanos: time.nanos + nanos })),
    IsZero: func([], () => time.nanos === ZERO_TIME.nanos),
    Before: func(["any"], (other) => time.nanos < asTime(other).nanos),
    After: func(["any"], (other) => time.nanos > asTime(other).nanos),
    Equal: func(["any"], (other) => time.nanos === asTime(other).nanos),
    ...{ Year: number("2006"), Day: number("2"), YearDay: number("002"), Month: text("January") },
    ...{ Weekday: text("Monday"), Hour: number("15"), Minute: number("4"), Second: number("5") },
  };
}

export function timeValue(time: Time): Struct {
  const value = new Struct("time.Time", { nanos: time.nanos }, methodsOf(time));
  times.set(value, time);
  return value;
}

/** A `time.Time` in the host's zone, from nanoseconds since 1970. */
export const goTime = (nanos: bigint): Struct => timeValue(inLocalZone(nanos));
