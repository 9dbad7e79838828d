// nomad: 1.11.3
// The whole process of `job run -output` on a job of over 200 lines, beside Nomad's CLI.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { interleave, report, timeMs } from "@cgwarden/bench";
import { cli, nomadPath, repoRoot } from "@cgwarden/vm/host";

const job = join(repoRoot, "packages/jobspec/test/jobs/everything-we-run.nomad.hcl");
// Node reads every certificate in NODE_EXTRA_CA_CERTS before it runs any program, so neither side inherits settings.
const env = { PATH: process.env.PATH };
const print = (program: string) => (): Promise<number> =>
  timeMs(() => execFileSync(program, ["job", "run", "-output", job], { env }));

const times = await interleave({ ours: print(cli), peer: print(nomadPath("1.11.3")) }, { rounds: 31 });
report("Nomad 1.11.3", [{ measure: "job run -output", unit: "ms", ...times, target: 1 }]);
