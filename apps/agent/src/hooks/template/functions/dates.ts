import { type Execution, type Functions, func, type Value, variadic } from "@cgwarden/gotemplate";
import { parseDuration } from "@cgwarden/hcl/internal";
import { goDuration } from "../../../util/go-duration.ts";
import { decimalInt } from "./casts.ts";
import { fail, sprig } from "./support.ts";
import { asTime, inUtc, timeOf, timeValue, ZERO_TIME } from "./time.ts";
import { formatTime, parseTime, RFC3339, SECOND, secondsOf, type Time } from "./time-layout.ts";

const now = (): Time => inUtc(BigInt(Date.now()) * 1_000_000n);
const inSeconds = (seconds: bigint): string =>
  (seconds < 0n ? "-" : "") + goDuration(Math.abs(Number(seconds * SECOND)));

const UNIT_SECONDS = { y: 365 * 86_400, mo: 30 * 86_400, d: 86_400, h: 3600, m: 60, s: 1 };

function durationRound(value: Value): string {
  const since = timeOf(value);
  const nanos = typeof value === "string" ? parseDuration(value) : since ? now().nanos - since.nanos : value;
  const seconds = typeof nanos === "bigint" || typeof value === "string" ? Math.abs(Number(nanos)) / 1e9 : 0;
  const [unit, size] = Object.entries(UNIT_SECONDS).find(([, size]) => seconds > size) ?? [];
  return size ? `${Math.floor(seconds / size)}${unit}` : "0s";
}

function toDate(layout: string, text: string, run: Execution): Time | undefined {
  run.spend(20 + 4 * layout.length);
  return parseTime(layout, text);
}

const modify = func(["string", "any"], (change, value) => {
  const nanos = BigInt(parseDuration(change) ?? fail("the text is not a duration"));
  return timeValue({ ...asTime(value), nanos: asTime(value).nanos + nanos });
});

export const functions: Functions = {
  timestamp: variadic([], "string", ([layout = RFC3339, ...extra], run) => {
    if (extra.length > 0) fail("wrong number of arguments, expected 0 or 1");
    run.spend(layout.length);
    return layout === "unix" ? `${secondsOf(now())}` : formatTime(now(), layout);
  }),
  ...sprig({
    ago: func(["any"], (value) => {
      const then = typeof value === "bigint" ? value * SECOND : (timeOf(value) ?? now()).nanos;
      return inSeconds(BigInt(Math.round(Number(now().nanos - then) / 1e9)));
    }),
    duration: func(["any"], (value) =>
      inSeconds(typeof value === "bigint" ? value : ((typeof value === "string" ? decimalInt(value) : 0n) ?? 0n)),
    ),
    durationRound: func(["any"], durationRound),
    toDate: func(["string", "string"], (layout, text, run) => timeValue(toDate(layout, text, run) ?? ZERO_TIME)),
    mustToDate: func(["string", "string"], (layout, text, run) =>
      timeValue(toDate(layout, text, run) ?? fail("the text is not a time in that layout")),
    ),
    mustDateModify: modify,
    must_date_modify: modify,
    unixEpoch: func(["any"], (value) => `${secondsOf(asTime(value))}`),
  }),
};
