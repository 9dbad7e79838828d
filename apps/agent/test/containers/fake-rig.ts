import { join } from "node:path";
import { onTestFinished } from "vitest";
import { taskFolder } from "../support/task-launches.ts";
import { driverRig } from "./driver-rig.ts";
import { FakeEngine } from "./fake-engine.ts";

export const IMAGE = "busybox:1";

/** With `IMAGE`, until the test ends. It is not listening yet. */
export function fakeEngine(address = join(taskFolder().directory, "engine.sock"), tls = undefined) {
  const engine = new FakeEngine(address, tls);
  engine.makeImage(IMAGE);
  onTestFinished(() => engine.destroy());
  return engine;
}

export async function fakeRig({ engine = fakeEngine(), plugin = {} } = {}) {
  await engine.start();
  const { directory } = taskFolder();
  const rig = driverRig({ endpoint: engine.endpoint, directory, image: IMAGE, plugin });
  onTestFinished(rig.close);
  return Object.assign(rig, { engine, directory });
}

/** Holds up each request that matches, until `release` is called. `held` has their replies. */
export function stall(engine, pattern) {
  const { promise, resolve: release } = Promise.withResolvers();
  const held = [];
  engine.before = async ({ route }, reply) => pattern.test(route) && held.push(reply) && promise;
  return { held, release };
}
