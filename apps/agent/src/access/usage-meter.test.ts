import { expect, test, vi } from "vitest";
import { toWireAllocationStats } from "../wire/allocation-stats.ts";
import { ratesBetween, UsageMeter } from "./usage-meter.ts";

test("rates come from the growth of counters, and what is unknown stays unknown", () => {
  const before = {
    cpu: { usageMicros: 1e6, periods: 10, throttledPeriods: 0 },
    io: [{ readBytes: 0, writeBytes: 100 }],
  };
  const now = { cpu: { usageMicros: 4e6, periods: 30, throttledPeriods: 5 }, io: [{ readBytes: 50, writeBytes: 100 }] };
  expect(ratesBetween(before, now, 2)).toEqual({
    cpuPercent: expect.closeTo(150),
    throttledPercent: 25,
    readBytesPerSecond: 25,
    writeBytesPerSecond: 0,
  });
});

test("a restarted task's counters give no negative rate", () => {
  expect(ratesBetween({ cpu: { usageMicros: 9e6 } }, { cpu: { usageMicros: 5e5 } }, 1).cpuPercent).toBeCloseTo(50);
});

test("the first reading has a rate already, and later ones cost one sample each", async () => {
  const stats = vi.fn(async () => ({ web: { cpu: { usageMicros: performance.now() * 500 } } }));
  const running = { state: { ClientStatus: "running" }, stats };
  const meter = new UsageMeter();
  expect((await meter.read(running)).web.rates.cpuPercent).toBeGreaterThan(0);
  expect((await meter.read(running)).web.rates.cpuPercent).toBeGreaterThan(0);
  expect(stats).toHaveBeenCalledTimes(3);
});

test("Nomad's CLI is told to print only what was measured", () => {
  const task = (anonBytes) => ({ stats: { memory: { anonBytes, peakBytes: 9 } }, rates: { cpuPercent: 50 } });
  expect(toWireAllocationStats({ a: task(1), b: task(2) }, 2000).ResourceUsage).toEqual({
    MemoryStats: { RSS: 3, MaxUsage: 18, Measured: ["RSS", "Max Usage"] },
    CpuStats: { Percent: 100, TotalTicks: 2000, Measured: ["Percent"] },
  });
});

test("a reader that comes during the first measurement gets rates too", async () => {
  const meter = new UsageMeter();
  const running = { state: { ClientStatus: "running" }, stats: async () => ({ t: { cpu: { usageMicros: 5 } } }) };
  const first = meter.read(running);
  await new Promise(setImmediate);
  const readings = await Promise.all([first, meter.read(running)]);
  expect(readings.map(({ t }) => t.rates.cpuPercent)).toEqual([0, 0]);
});
