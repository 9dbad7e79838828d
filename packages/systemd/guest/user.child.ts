import { execFileSync } from "node:child_process";
import { openCgroups } from "@cgwarden/cgroups";
import { launch } from "@cgwarden/launcher";
import { systemd } from "../src/index.ts";

// The launcher's helper starts outside the scope.
await (await launch(["true"])).exited;
const cgroups = await openCgroups({ parent: "myapp.slice", backend: systemd });
if (process.argv[2] === "second") console.log(JSON.stringify(await cgroups.list()));
else {
  const limits = { memory: { maxBytes: 2 ** 24, swapBytes: 0 } };
  const group = await cgroups.create("hog", limits);
  const elsewhere = ["--user", "--quiet", "--wait", "--pipe", process.execPath, process.argv[1], "second"];
  const seenBySecond = JSON.parse(execFileSync("systemd-run", elsewhere, { encoding: "utf8" }));
  execFileSync("systemctl", ["--user", "daemon-reload"]);
  await (await launch(["tail", "/dev/zero"], { cgroup: group })).exited;
  console.log(
    JSON.stringify({
      path: group.path,
      oomKills: await group.oomKills(),
      seenBySecond,
      drift: await group.ensure(limits),
    }),
  );
  await group.destroy();
}
await cgroups.close();
