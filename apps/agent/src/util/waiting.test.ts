import { getEventListeners } from "node:events";
import { createVirtualClock } from "@cgwarden/fake-fs";
import { expect, test } from "vitest";
import { unlessAborted, waitUpTo } from "./waiting.ts";

const never = new Promise(() => {});

test("a thousand waits put one listener on their signal, all end with it, and leave nothing", async () => {
  const [clock, stop] = [createVirtualClock(), new AbortController()];
  const waits = Array.from({ length: 1000 }, () => waitUpTo(clock, 1000, never, stop.signal));
  const refused = unlessAborted(never, stop.signal);
  expect(getEventListeners(stop.signal, "abort")).toHaveLength(1);
  stop.abort("over");
  await expect(refused).rejects.toBe("over");
  await Promise.all(waits);
  expect(clock.pending).toBe(0);
});

test("a wait that ends by its work or its time leaves no listener", async () => {
  const [clock, { signal }] = [createVirtualClock(), new AbortController()];
  await waitUpTo(clock, 1000, Promise.reject(new Error("failed")), signal);
  await Promise.all([waitUpTo(clock, 1000, never, signal), clock.advance(1000)]);
  expect([getEventListeners(signal, "abort"), clock.pending]).toEqual([[], 0]);
});
