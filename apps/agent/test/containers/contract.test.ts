import { describe, test } from "vitest";
import { docker } from "../../src/drivers/docker/entries.ts";
import { describeDriver } from "../support/driver-contract.ts";
import { engineCases } from "./contract.ts";
import { driverRig, NO_CONFINEMENT, placedTask } from "./driver-rig.ts";
import { fakeEngine, fakeRig, IMAGE } from "./fake-rig.ts";

describe("the fake engine", () => {
  test.for(Object.entries(engineCases))("%s", async ([, check]) => {
    const rig = await fakeRig();
    const { engine } = rig;
    await check(rig, {
      ...{ registry: "open.test", lockedRegistry: "locked.test", login: { username: "tester", password: "secret" } },
      publish: (name, { login, ...config }) => engine.publish(name, { ...config, password: login?.password }),
      restart: () => engine.stop().then(() => engine.start()),
    });
  });
});

const rigs = new Map();
describeDriver("docker", {
  more: { placed: placedTask("docker", {}), confinement: NO_CONFINEMENT },
  killed: { code: 137 },
  configOf: ([command, ...args]) =>
    docker.readConfig({ Name: "t", Resources: {}, Config: { image: IMAGE, command, args } }),
  async open(directory) {
    if (!rigs.has(directory))
      rigs.set(directory, driverRig({ directory, endpoint: (await fakeEngine().start()).endpoint }));
    const driver = await rigs.get(directory).open();
    return { driver, close: () => driver.close() };
  },
});
