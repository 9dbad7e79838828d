import { createFakeKernel } from "@cgwarden/fake-fs";
import { callsOf } from "@cgwarden/trees/migration";
// By path, since both depend on this package.
import { cg1 } from "../../cg1/src/index.ts";
import { cg2 } from "../../cg2/src/index.ts";

export const { openCgroups, migrateCgroups } = callsOf(({ version }) => (version === 1 ? cg1 : cg2));

/** The kernel and the backend each pick their own options. */
export async function openFakeCgroups(options = {}) {
  const kernel = createFakeKernel(options);
  return { cgroups: await openCgroups({ ...options, ports: kernel.ports }), kernel };
}
