import { runContract } from "@cgwarden/contract";
import { createFakeKernel } from "@cgwarden/fake-fs";
import { detectCgroups } from "@cgwarden/fingerprint";
import { describe, test } from "vitest";
import { cg2 } from "./index.ts";

const HOSTS = [
  ...["v2", "stacked", "devcgroup2", "systemd"].map((layout) => [layout, { layout }]),
  ["Linux 5.10", { version: "5.10" }],
  ["Linux 6.12", { version: "6.12" }],
  ["sparse cores", { cpus: "1,4-5,9", memoryNodes: "0,2" }],
];

describe.each(HOSTS)("%s", (_, options) => {
  runContract(test, {
    kernel: () => createFakeKernel(options),
    managed: true,
    open: (tree) => cg2.open({ ...tree, host: detectCgroups(tree.ports.files) }),
  });
});
