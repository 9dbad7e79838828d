import { execSync } from "node:child_process";
import { mkdtempSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { packData } from "./archive.ts";
import { createFolders } from "./disk-folders.ts";
import { removeTree } from "./remove-tree.ts";

const TASKS = [{ task: "-t é", isolated: false }];
const LIST = "find alloc/data ./-t*/local -printf '%p %y %m %l\\n' -type f -exec cksum {} + | LC_ALL=C sort";

async function setUp(script) {
  const root = mkdtempSync(join(tmpdir(), "archive-"));
  onTestFinished(() => removeTree(root));
  const folders = createFolders(root, {});
  await folders.build("old", TASKS[0]);
  const shell = (id, text) => `${execSync(text, { cwd: join(root, id), shell: "bash", encoding: "latin1" })}`;
  shell("old", script);
  return { root, folders, shell, pack: () => buffer(packData(join(root, "old"), ["-t é", "absent"])) };
}

test("files, links, modes and odd names arrive whole, and secrets and logs stay", async () => {
  const { root, folders, shell, pack } = await setUp(`
    touch alloc/logs/log ./-t*/secrets/key; head -c 3000000 /dev/urandom >alloc/data/big; cd ./-t*/local
    mkdir -p "$(printf %0200d 0)/ro"; echo x >$'a\\n\\xff'; ln $'a\\n\\xff' hard; ln -s /etc/passwd link; chmod 500 0*/ro`);
  await folders.unpack("new", TASKS, "old", Readable.from([await pack()]));
  expect(shell("new", LIST)).toBe(shell("old", LIST));
  expect([readdirSync(join(root, "new")), shell("new", "find . -name key -o -name log")]).toEqual([
    ["-t é", "alloc"],
    "",
  ]);
});

test("an archive that breaks off, is marked as failed or leads outside gives nothing", async () => {
  const { root, folders, shell, pack } = await setUp("head -c 100000 /dev/urandom >alloc/data/big");
  const whole = await pack();
  async function* breaksOff() {
    yield whole.subarray(0, 512);
    throw new Error("aborted");
  }
  const tarOf = (script) => [Buffer.from(shell("old", script), "latin1")];
  for (const [source, reason] of [
    [breaksOff(), /aborted/],
    [[whole.subarray(0, 50_000)], /Unexpected EOF/],
    [tarOf("touch NOMAD-old-ERROR.log; tar -c alloc/data NOMAD*"), /could not read all/],
    [tarOf("tar -cP --transform s,alloc/data,../../out, alloc/data"), /'\.\.'/],
  ]) {
    await expect(folders.unpack("new", TASKS, "old", Readable.from(source))).rejects.toThrow(reason);
    expect([readdirSync(root), readdirSync(join(root, "new"))]).toEqual([["new", "old"], []]);
  }
});

test("a move may be repeated, and a link in the place of local is not followed", async () => {
  const { folders, shell } = await setUp("echo kept >alloc/data/db; rmdir ./-t*/local; ln -s /etc './-t é/local'");
  for (let attempt = 0; attempt < 2; attempt++) expect(await folders.inherit("new", TASKS, "old")).toBe(true);
  expect(shell("new", "cat alloc/data/db; ls ./-t*/local/")).toBe("kept\n");
});
