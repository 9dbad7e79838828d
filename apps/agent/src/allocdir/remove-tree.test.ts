import { execFileSync } from "node:child_process";
import { chmodSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

/** Root ignores modes, so the removal runs as nobody. */
const PROGRAM = `
  const { removeTree } = await import(process.argv[1]);
  const { execSync } = await import("node:child_process");
  if (process.getuid() === 0) process.setuid(65534);
  execSync("mkdir kept tree; touch kept/file; chmod a-w kept; cd tree; ln -s ../kept link; " + process.argv[2], { shell: "bash" });
  await removeTree(process.cwd() + "/tree");`;

test.each([
  ["read-only", "mkdir -p a/b; touch a/b/f; chmod -R a-w ."],
  ["unreadable, with a name that is no text", "mkdir -p $'\\xff'/b; chmod 0 $'\\xff'/b $'\\xff'"],
  [
    "deeper than PATH_MAX",
    "n=$(printf %0200d 0); for i in $(seq 60); do mkdir $n; chmod a-w .; cd -P $n; done; touch f",
  ],
])("a tree that is %s is removed, and no link is followed", (_name, script) => {
  const cwd = mkdtempSync(join(tmpdir(), "trees-"));
  chmodSync(cwd, 0o777);
  onTestFinished(() => {
    chmodSync(join(cwd, "kept"), 0o700);
    rmSync(cwd, { recursive: true });
  });
  const module = new URL("remove-tree.ts", import.meta.url).href;
  execFileSync(
    process.execPath,
    ["--conditions=@cgwarden/source", "--input-type=module", "-e", PROGRAM, module, script],
    { cwd },
  );
  expect(readdirSync(cwd, { recursive: true })).toEqual(["kept", "kept/file"]);
});
