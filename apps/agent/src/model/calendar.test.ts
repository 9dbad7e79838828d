import { expect, test } from "vitest";
import { nextLaunchMs } from "./calendar.ts";

function launches(cron, TimeZone, from, count) {
  const periodic = {
    Enabled: true,
    Spec: "",
    Specs: [cron].flat(),
    SpecType: "cron",
    ProhibitOverlap: false,
    TimeZone,
  };
  let atMs = Date.parse(`${from}Z`);
  return Array.from({ length: count }, () => {
    atMs = nextLaunchMs(periodic, atMs);
    return atMs === Infinity ? "never" : new Date(atMs).toISOString().replace(/(:00)?\.000Z/, "");
  });
}

test.each([
  ["@daily", ["2027-01-02T00:00", "2027-01-03T00:00"]],
  ["5/30 * * * *", ["2027-01-01T12:05", "2027-01-01T12:35"]],
  ["0 3 1 1 * 2029", ["2029-01-01T03:00", "never"]],
  ["*/20 * * * * * *", ["2027-01-01T12:00:20", "2027-01-01T12:00:40"]],
  ["0 0 L * ?", ["2027-01-31T00:00", "2027-02-28T00:00"]],
  ["0 0 LW * *", ["2027-01-29T00:00", "2027-02-26T00:00"]],
  ["0 0 1W May *", ["2027-05-03T00:00", "2028-05-01T00:00"]],
  ["0 0 31W 1,2 *", ["2027-01-29T00:00", "2028-01-31T00:00"]],
  ["0 0 * * friL", ["2027-01-29T00:00", "2027-02-26T00:00"]],
  ["0 0 * * Monday#2", ["2027-01-11T00:00", "2027-02-08T00:00"]],
  ["0 0 5 * 7", ["2027-01-03T00:00", "2027-01-05T00:00"]],
  ["0 0 29 2 *", ["2028-02-29T00:00", "2032-02-29T00:00"]],
  ["0 0 30 2 *", ["never"]],
  [
    ["0 13 * * *", "\t30  12 * * *\r\n"],
    ["2027-01-01T12:30", "2027-01-01T13:00"],
  ],
])("%j launches at %j", (cron, expected) => {
  expect(launches(cron, "UTC", "2027-01-01T12:00", expected.length)).toEqual(expected);
});

test.each([
  ["* * * *", "5, 6 or 7 fields"],
  ["@midnight", "one of @yearly"],
  ["60 * * * *", '"60" is no minute'],
  ["0 0 12 * * 1", "A sixth field is the year"],
  ["0 22-2 * * *", "runs backwards"],
  ["*/0 * * * *", "must be from 1 to 59"],
  ["0 0 * * 1#6", "is no day of the week"],
  ["1,".repeat(300), "longer than 512"],
])("%s is refused: %s", (cron, reason) => {
  expect(() => launches(cron, "", "2027-01-01T12:00", 1)).toThrow(reason);
});

test("a time of day that the clocks skip is launched once, by the old clock", () => {
  expect(launches("0,30 2 * * *", "America/New_York", "2027-03-13T07:15", 4)).toEqual([
    ...["2027-03-13T07:30", "2027-03-14T07:00", "2027-03-14T07:30", "2027-03-15T06:00"],
  ]);
});

test("a time of day that repeats is launched once, even when asked between its two passes", () => {
  expect(launches("30 1 * * *", "America/New_York", "2027-11-07T00:00", 2)).toEqual([
    "2027-11-07T05:30",
    "2027-11-08T06:30",
  ]);
  expect(launches("30 1 * * *", "America/New_York", "2027-11-07T06:10", 1)).toEqual(["2027-11-08T06:30"]);
});

test.each([
  ["America/New_York", "2027-03-13"],
  ["America/New_York", "2027-11-06"],
  ["Europe/Berlin", "2027-10-30"],
  ["Australia/Lord_Howe", "2027-04-02"],
  ["Australia/Lord_Howe", "2027-10-01"],
  ["America/Santiago", "2027-09-04"],
  ["America/Havana", "2027-11-06"],
])("in %s from %s, each day has one launch at any time, and an interval keeps its pace", (zone, day) => {
  const gaps = (times) =>
    times.slice(1).map((time, index) => (Date.parse(`${time}Z`) - Date.parse(`${times[index]}Z`)) / 60_000);
  for (const time of ["0 0", "30 0", "45 1", "0 2", "15 2", "0 3", "30 23"]) {
    const daily = gaps(launches(`${time} * * *`, zone, `${day}T00:00`, 4));
    expect(daily.filter((minutes) => Math.abs(minutes - 1440) > 60)).toEqual([]);
  }
  expect(new Set(gaps(launches("*/30 * * * *", zone, `${day}T00:00`, 144)))).toEqual(new Set([30]));
});
