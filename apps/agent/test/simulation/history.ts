import { inspect } from "node:util";
import type { Auditor } from "./auditor.ts";
import { EVENTS, revive, startAgent } from "./events.ts";
import { checkAfterWrite, checkInvariants } from "./invariants.ts";
import { checkNothingIsStuck, checkNothingLeaks } from "./quiet.ts";
import { World } from "./world.ts";

const STEPS = 30;
const PAUSES_MS = [0, 1, 3, 10, 30, 100, 100, 1000, 1000, 4000, 12_000];
const CHANGES = ["write", "mkdir", "rmdir", "rename", "bpf"];

export interface Outcome {
  /** The first broken rule, if any. */
  readonly violation: string | undefined;
  readonly host: string;
  readonly journal: readonly string[];
  /** How many tasks were launched. */
  readonly launches: number;
  /** How often it came to canaries, a promotion, a finished drain and a periodic launch. */
  readonly tally: Auditor["tally"];
}

/** Checks between any two writes too, since a task feels even a brief loss. */
function watchKernel(world: World, verbose: boolean): void {
  let unchecked: string | undefined;
  world.kernel.beforeOperation(({ operation, path, text = "" }) => {
    if (unchecked !== undefined && world.violations.length === 0) checkAfterWrite(world, unchecked);
    unchecked = operation === "write" || /^PROG_(AT|DE)TACH/.test(path) ? path : undefined;
    if (verbose && CHANGES.includes(operation)) {
      world.note(`    ${operation} ${path.replace("/sys/fs/cgroup", "")} ${text.trim()}`);
    }
  });
}

async function live(world: World, verbose: boolean): Promise<void> {
  const { dice, clock } = world;
  const watched = new WeakSet();
  await clock.run(startAgent(world));
  for (let step = 0; step < STEPS && world.violations.length === 0; step++) {
    if (!watched.has(world.kernel)) watchKernel(world, verbose);
    watched.add(world.kernel);
    await (!world.agent?.alive && !dice.oneIn(3) ? revive : dice.of(EVENTS))(world);
    await clock.advance(dice.of(PAUSES_MS));
    checkInvariants(world);
  }
  const parts = world.violations.length === 0 && (await checkNothingIsStuck(world));
  if (parts) await checkNothingLeaks(world, parts);
}

/** Plays one history. The same seed gives the same history. With `verbose`, the journal has each write to the kernel. */
export async function playHistory(seed: number, verbose = false): Promise<Outcome> {
  const world = new World(seed);
  const onRejection = (error: unknown): void => {
    // It would end a real agent. One that has crashed already may throw what it likes.
    if (!inspect(error).includes("ECRASHED")) world.violate(`an unhandled rejection: ${inspect(error)}`);
  };
  process.on("unhandledRejection", onRejection);
  try {
    await live(world, verbose);
  } catch (error) {
    world.violate(`the history broke off: ${inspect(error)}`);
  } finally {
    world.agent?.crash();
    await world.clock.advance(0);
    process.off("unhandledRejection", onRejection);
  }
  const host = `${world.host.layout} on ${world.host.version}`;
  return {
    violation: world.violations[0],
    host,
    journal: world.journal,
    launches: world.runIds.size,
    tally: world.auditor.tally,
  };
}

export function describeFailure(seed: number, { host, violation }: Outcome): string {
  return `seed ${seed} (${host}): ${violation}`;
}
