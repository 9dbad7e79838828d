import { join } from "node:path";
import { parseArgs } from "node:util";
import { scratchFolder } from "../cleanup.ts";
import { parseTarget, targetName } from "../machine/layouts.ts";
import { UsageError } from "../programs.ts";
import { buildCliFor, bundle, bundleWithChildren } from "../suite/bundle.ts";
import { findFiles, loadFiles, type TestFile } from "../suite/discover.ts";
import { enginesEnv, unpackEngines, unpackJava } from "../suite/engines.ts";
import { installNomad, supportEnv } from "../suite/nomad.ts";
import { sharePeers } from "../suite/peers.ts";
import { planBatches } from "../suite/plan.ts";
import { type RunContext, runBatch, runOnHost } from "../suite/run-batch.ts";
import { FileRun, Tally } from "../suite/tally.ts";
import { command } from "./command.ts";

const usage = `Usage: pnpm test:guest [options] [part of a file's path]...
       pnpm test:nomad [options] [part of a file's path]...

  --full           also the guests on each file's "// full:" line (test:nomad always takes both lines)
  --layout NAME    only this guest, such as v1 or v2@6.12; may be repeated
  --name PATTERN   only the tests whose name matches
  --list           show what would run

CGWARDEN_VM_JOBS guests run at once (default 2).`;

await command(async () => {
  const { values, positionals: filters } = parseArgs({
    allowPositionals: true,
    options: {
      nomad: { type: "boolean", default: false },
      full: { type: "boolean", default: false },
      layout: { type: "string", multiple: true, default: [] },
      name: { type: "string" },
      list: { type: "boolean" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    console.log(usage);
    return 0;
  }
  const jobs = Number(process.env.CGWARDEN_VM_JOBS || 2);
  if (!Number.isInteger(jobs) || jobs < 1) throw new UsageError("CGWARDEN_VM_JOBS must be a whole number above 0");

  const only = values.layout.flatMap((list) => list.split(",")).map(parseTarget);
  const guestPaths = findFiles(".guest.ts").filter((path) => path.endsWith(".nomad.guest.ts") === values.nomad);
  const batches = planBatches(loadFiles(guestPaths, filters), { full: values.full || values.nomad, only });
  const hostFiles = values.nomad && only.length === 0 ? loadFiles(findFiles(".nomad.ts"), filters) : [];
  const files = [...new Set([...batches.flatMap((batch) => batch.files), ...hostFiles])];
  if (files.length === 0) throw new UsageError("no test file matches; --full or --layout reaches the full: lines");
  if (values.list) {
    for (const batch of batches)
      console.log([targetName(batch.target), ...batch.files.map(({ name }) => name)].join("\n  "));
    if (hostFiles.length > 0) console.log(["host", ...hostFiles.map(({ name }) => name)].join("\n  "));
    return 0;
  }

  using out = scratchFolder();
  const tally = new Tally();
  const bundles = await bundleAll(files, out.path, tally);
  buildCliFor(bundles.values());
  const reporter = await bundle(join(import.meta.dirname, "../suite/reporter.ts"), out.path);
  const nomadShares = installNomad(files.flatMap((file) => file.header.nomad));
  const engineShares = unpackEngines(files.some((file) => file.header.engines));
  const java = unpackJava(files.some((file) => file.header.java));
  const peers = sharePeers(files.map((file) => file.header));
  const { CGWARDEN_CHURN_MINUTES = "" } = process.env;
  const context: RunContext = {
    tally,
    shares: [{ folder: out.path, access: "ro" }, ...nomadShares, ...engineShares, ...java.shares, ...peers.shares],
    env: {
      ...supportEnv(out.path, nomadShares),
      ...enginesEnv(engineShares),
      ...java.env,
      ...peers.env,
      CGWARDEN_CHURN_MINUTES,
    },
    nodeArgs: (file) => [
      ...["--enable-source-maps", `--test-reporter=${reporter}`],
      ...(values.name === undefined ? [] : [`--test-name-pattern=${values.name}`]),
      bundles.get(file) ?? file.path,
    ],
  };

  const isBundled = (file: TestFile): boolean => bundles.has(file);
  const queue = batches.map(({ target, files }) => ({ target, files: files.filter(isBundled) })).values();
  const worker = async (): Promise<void> => {
    for (const batch of queue) await runBatch(batch, context);
  };
  await Promise.all(Array.from({ length: jobs }, worker));
  for (const file of hostFiles.filter(isBundled)) await runOnHost(file, context);
  tally.summarise();
  return tally.counts.failed > 0 ? 1 : 0;
});

/** A file that does not bundle is one failure; the others still run. */
async function bundleAll(files: readonly TestFile[], outDir: string, tally: Tally): Promise<Map<TestFile, string>> {
  const bundles = new Map<TestFile, string>();
  for (const file of files) {
    try {
      bundles.set(file, await bundleWithChildren(file.path, outDir));
    } catch (error) {
      new FileRun(tally, "build", file.name).fail("does not bundle", (error as Error).message);
    }
  }
  return bundles;
}
