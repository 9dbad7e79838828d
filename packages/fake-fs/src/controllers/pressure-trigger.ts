import type { Cgroup } from "../cgroup.ts";
import { fail } from "../errno.ts";
import { usageOf } from "../usage.ts";

/** Returns a function that says whether the trigger fires now, which it does at most once in a window. */
export function pressureTrigger(cgroup: Cgroup, text: string, uid: number): () => boolean {
  const [stallMicros = 0, windowMicros = 0] = /^(?:some|full) (\d+) (\d+)/.exec(text)?.slice(1).map(Number) ?? [];
  const isAllowed = windowMicros >= 5e5 && windowMicros <= 1e7 && (uid === 0 || windowMicros % 2e6 === 0);
  if (!isAllowed || stallMicros === 0 || stallMicros > windowMicros) fail("EINVAL");
  const { clock } = cgroup.machine;
  let seenMicros = usageOf(cgroup).stalledMicros;
  let window = { startMs: clock.now(), fromMicros: seenMicros, hasFired: false };
  return () => {
    if ((clock.now() - window.startMs) * 1000 >= windowMicros)
      window = { startMs: clock.now(), fromMicros: seenMicros, hasFired: false };
    seenMicros = usageOf(cgroup).stalledMicros;
    if (window.hasFired || seenMicros - window.fromMicros < stallMicros) return false;
    window.hasFired = true;
    return true;
  };
}
