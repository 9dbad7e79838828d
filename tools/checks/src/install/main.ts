// Installs the built packages as a user would, from tarballs, from the Debian package and from a git URL of the last commit.
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { repoRoot } from "@cgwarden/vm/host";
import { libraries, readPublished } from "../packages.ts";
import { checkInGuest } from "./agent.ts";
import { buildDeb } from "./deb.ts";
import { checkLibrary, checkReadme, lintTarball } from "./library.ts";
import { checkCommonJs, checkExamples, installExamples } from "./programs.ts";
import { install, must, pack } from "./tools.ts";
import { checkDeb } from "./under-systemd.ts";

const tally = { passed: 0, failed: 0 };

async function check(name: string, body: () => Promise<void>): Promise<void> {
  try {
    await body();
    tally.passed++;
    console.log(`ok      ${name}`);
  } catch (error) {
    tally.failed++;
    console.log(`FAILED  ${name}\n${error instanceof Error ? error.message : error}`);
  }
}

const node20 = `node-linux-${process.arch}`;
const nodes = {
  20: join(await install(`${node20}@20`), "node_modules", node20, "bin/node"),
  24: realpathSync(process.execPath),
};
const all = libraries();
const tarballs = new Map<string, string>();
for (const library of all) tarballs.set(library.name, await pack(library));

async function checkLibraries(): Promise<void> {
  for (const library of all) {
    await check(`${library.name} passes publint and attw`, () => lintTarball(tarballs.get(library.name) ?? "", true));
    await check(`${library.name} installs alone and imports cleanly`, () =>
      checkLibrary(library, all, tarballs, nodes),
    );
  }
  const folder = await installExamples(tarballs);
  await check("the packages work by require and in a worker thread, with no warning", () =>
    checkCommonJs(folder, nodes[20]),
  );
  for (const layout of ["v2", "v1", "systemd"] as const)
    await check(`the examples run from tarballs on ${layout}`, () => checkExamples(folder, nodes[24], layout));
}

async function checkAgent(): Promise<void> {
  const tarball = await pack(readPublished(join(repoRoot, "apps/agent")));
  await check("cgwarden passes publint", () => lintTarball(tarball, false));
  await check("cgwarden enforces limits from a tarball and from a git URL, on Node 20 and 24", async () => {
    const commit = (await must(["git", "rev-parse", "HEAD"], { cwd: repoRoot })).trim();
    const sources = { tarball: await install(tarball), git: await install(`git+file://${repoRoot}#${commit}`) };
    checkReadme(join(sources.tarball, "node_modules/cgwarden"));
    await checkInGuest(
      Object.entries(sources).flatMap(([source, folder]) =>
        Object.entries(nodes).map(([version, node]) => ({ label: `${source} on Node ${version}`, folder, node })),
      ),
    );
  });
  await check("the Debian package installs, runs a job, upgrades under it and goes", async () =>
    checkDeb(await buildDeb(tarball), nodes[20]),
  );
}

// Each has one guest at a time.
if (process.env.CGWARDEN_VM_JOBS === "1") await checkLibraries().then(checkAgent);
else await Promise.all([checkLibraries(), checkAgent()]);
console.log(`${tally.passed} passed, ${tally.failed} failed`);
process.exitCode = tally.failed === 0 ? 0 : 1;
