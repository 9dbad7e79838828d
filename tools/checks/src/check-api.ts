// Compares each built package's public API with its checked-in report. With --update, rewrites the reports.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CompilerState, Extractor, ExtractorConfig, ExtractorLogLevel } from "@microsoft/api-extractor";
import { libraries } from "./packages.ts";

const update = process.argv.includes("--update");
const scratch = mkdtempSync(join(tmpdir(), "cgwarden-api-"));
const silent = { default: { logLevel: ExtractorLogLevel.None } };

const reports = libraries().flatMap(({ folder, name, entries }) =>
  entries
    .filter(({ specifier }) => !specifier.endsWith("/internal"))
    .map(({ specifier, types }) => {
      const reportFolder = join(folder, "api");
      mkdirSync(reportFolder, { recursive: true });
      const reportFileName = specifier.slice(name.length + 1) || "index";
      const config = ExtractorConfig.prepare({
        configObjectFullPath: undefined,
        packageJsonFullPath: join(folder, "package.json"),
        configObject: {
          projectFolder: folder,
          mainEntryPointFilePath: types,
          newlineKind: "lf",
          compiler: {
            overrideTsconfig: {
              files: [types],
              compilerOptions: { module: "NodeNext", types: ["node"], skipLibCheck: true },
            },
          },
          apiReport: {
            enabled: true,
            reportFolder,
            reportFileName,
            reportTempFolder: scratch,
            includeForgottenExports: true,
          },
          messages: { extractorMessageReporting: silent, tsdocMessageReporting: silent },
        },
      });
      return { specifier, types, config };
    }),
);

const [first] = reports;
if (!first) throw new Error("no package has a public entry point");
const compilerState = CompilerState.create(first.config, { additionalEntryPoints: reports.map(({ types }) => types) });
for (const { specifier, config } of reports) {
  const result = Extractor.invoke(config, {
    compilerState,
    localBuild: update,
    printApiReportDiff: !update,
    showVerboseMessages: false,
  });
  if (result.succeeded) continue;
  console.error(
    `The API of ${specifier} differs from its report. If that is meant, and breaks no caller: pnpm check:api --update`,
  );
  process.exitCode = 1;
}
rmSync(scratch, { recursive: true });
