import type { Clock, Release } from "@cgwarden/core";
import type { Template } from "@cgwarden/jobspec";
import type { TemplateConfig, Wait } from "../../config/template-settings.ts";
import { toMilliseconds } from "../../model/units.ts";

/** The template's own `wait` within the agent's bounds, or else the agent's. */
export function waitOf({ Wait: own }: Template, { wait, waitBounds }: TemplateConfig): Wait {
  if (!own) return wait;
  const minMs = Math.max(toMilliseconds(own.Min), waitBounds.minMs);
  return { minMs, maxMs: Math.min(own.Max == null ? 4 * minMs : toMilliseconds(own.Max), waitBounds.maxMs) };
}

/** Holds each thing back until it has not been touched for `minMs`, but no longer than `maxMs`. */
export class Quiet<Thing> {
  readonly #clock: Clock;
  readonly #onQuiet: (thing: Thing) => void;
  readonly #held = new Map<Thing, { readonly sinceMs: number; readonly cancel: Release }>();

  constructor(clock: Clock, onQuiet: (thing: Thing) => void) {
    this.#clock = clock;
    this.#onQuiet = onQuiet;
  }

  touch(thing: Thing, { minMs, maxMs }: Wait): void {
    const nowMs = this.#clock.now();
    const { sinceMs = nowMs, cancel } = this.#held.get(thing) ?? {};
    const delayMs = Math.min(minMs, sinceMs + Math.max(minMs, maxMs) - nowMs);
    const letGo = (): void => {
      this.#held.delete(thing);
      this.#onQuiet(thing);
    };
    cancel?.();
    if (delayMs > 0) this.#held.set(thing, { sinceMs, cancel: this.#clock.after(delayMs, letGo) });
    else letGo();
  }

  /** Gives up all that it holds. */
  takeAll(): Thing[] {
    const things = [...this.#held.keys()];
    for (const { cancel } of this.#held.values()) cancel();
    this.#held.clear();
    return things;
  }
}
