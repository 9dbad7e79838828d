// What a program does that was given a cgroup of its own. It prints what it found, or why it could not.
import { launch } from "@cgwarden/launcher";
import { openCgroups, type UnfitHostError } from "../src/index.ts";

try {
  // The second opening starts from the leaf that the first moved this process to.
  await (await openCgroups()).close();
  const cgroups = await openCgroups();
  const group = await cgroups.create("hog", { memory: { maxBytes: 2 ** 23, swapBytes: 0 }, cores: 1 });
  await (await launch(["tail", "/dev/zero"], { cgroup: group, stdio: "ignore" })).exited;
  const devices = cgroups.unsupported({ devices: [] })[0]?.reason;
  console.log(JSON.stringify({ path: group.path, oomKills: await group.oomKills(), devices }));
  await group.destroy();
  await cgroups.close();
} catch (error) {
  console.log(JSON.stringify({ reason: (error as UnfitHostError).reason, message: String(error) }));
}
