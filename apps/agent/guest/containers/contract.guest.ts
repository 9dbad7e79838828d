// ci: v2
// full: v1 systemd
// engines
// kernel-args: apparmor=0
// timeout: 1200
import { describe, test } from "node:test";
import { REGISTRY_LOGIN, startDocker, startPodman, startRegistry, tempDir } from "@cgwarden/vm/guest";
import { engineCases } from "../../test/containers/contract.ts";
import { driverRig } from "../../test/containers/driver-rig.ts";

const [registry, lockedRegistry] = [await startRegistry(5000), await startRegistry(5001, { login: true })];
const engines = { docker: await startDocker({ flags: ["--live-restore"] }), podman: await startPodman() };
const image = "localhost/busybox:1";

for (const [name, engine] of Object.entries(engines)) {
  await engine.makeImage(image);
  const world = {
    ...{ registry, lockedRegistry, login: REGISTRY_LOGIN },
    publish: (pushed, { StopSignal }) => engine.publish(pushed, { StopSignal }),
    restart: () => engine.stop("SIGKILL").then(engine.start),
  };
  await describe(name, () => {
    for (const [title, check] of Object.entries(engineCases)) {
      test(title, { timeout: 200_000 }, async () => {
        const rig = driverRig({ name, image, endpoint: engine.endpoint, directory: tempDir() });
        await check(rig, world).finally(rig.close);
      });
    }
  });
}
