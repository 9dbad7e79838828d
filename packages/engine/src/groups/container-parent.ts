import type { Tree } from "../tree/tree.ts";

/**
 * On v1 a runtime takes one path for every hierarchy, so in the cpusets its container lies beside `share` and `reserve`.
 * Left to the runtime, that directory would get every core, the reserved ones too. The ledger keeps it in step from here
 * on. The caller holds the tree's lock.
 */
export function makeFlatCpuset({ fs, layout, ledger }: Tree, name: string): void {
  if (!ledger) return;
  const directory = layout.within(ledger.parent, name);
  // Or it would be taken for a stranger's.
  if (!layout.canBeFlat(name))
    for (const marker of [layout.adopted, layout.within(layout.adopted, name)]) fs.createIfMissing(marker);
  fs.createIfMissing(directory);
  const mems = `${directory}/${ledger.files.mems}`;
  if (fs.read(mems) === "") fs.write(mems, ledger.mems());
  ledger.sync(ledger.read());
}
