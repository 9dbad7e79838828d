// nomad: 1.11.3
// To compare another folder of job files: JOB_FILES=/absolute/folder pnpm test:nomad job-output
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { cli, nomadPath, type RunOptions, repoRoot, run, tempDir } from "@cgwarden/vm/host";

const ownJobs = join(repoRoot, "packages/jobspec/test/jobs");

async function output(program: string, args: readonly string[], options: RunOptions): Promise<unknown> {
  const { code, stdout, stderr } = await run([program, "job", "run", "-output", ...args], options);
  assert.equal(code, 0, `${program}: ${stderr}`);
  // JSON.parse would round the large integers that must be exact.
  return JSON.parse(stdout.replace(/(?<= )-?\d{16,19}(?=,?$)/gm, '"integer $&"'));
}

async function assertSameAsNomad(args: readonly string[], options: RunOptions = {}): Promise<void> {
  assert.deepEqual(await output(cli, args, options), await output(nomadPath("1.11.3"), args, options));
}

for (const cwd of process.env.JOB_FILES?.split(":") ?? [ownJobs]) {
  const names = readdirSync(cwd).filter((name) => /\.(hcl|nomad)$/.test(name));
  assert.notEqual(names.length, 0, `${cwd} has no job files`);
  for (const name of names) test(`${name} gives Nomad's output`, () => assertSameAsNomad([name], { cwd }));
}

const shop = readFileSync(join(ownJobs, "everything-we-run.nomad.hcl"), "utf8");

test("so does a job on standard input", () => assertSameAsNomad(["-"], { input: shop }));

test("so does API JSON", async () => {
  const { stdout } = await run([nomadPath("1.11.3"), "job", "run", "-output", "-"], { input: shop });
  await assertSameAsNomad(["-json", "-"], { input: stdout });
});

test("so do variables from flags, files and the environment, and paths with spaces", async () => {
  const cwd = tempDir({
    "my job.hcl": shop,
    "my.vars": 'ports = ["a", "b"]\nimage_dir = "/file"\n',
    "v.json": '{"ports": ["c", "d"]}',
  });
  const env = { NOMAD_VAR_image_dir: "/env", NOMAD_VAR_workers: "{ w = { count = 5, memory = 32 } }" };
  const flagSets = [[], ["-var-file=my.vars"], ["-var", "image_dir=/a=b", "-var-file=my.vars", "-var-file", "v.json"]];
  for (const flags of flagSets) await assertSameAsNomad([...flags, "my job.hcl"], { cwd, env });
});
