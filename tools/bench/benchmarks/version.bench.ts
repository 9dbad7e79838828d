import { execFileSync } from "node:child_process";
import { cli } from "@cgwarden/vm/host";
import { interleave, report, timeMs } from "../src/index.ts";

const node = (...words: string[]): Promise<number> => timeMs(() => execFileSync(process.execPath, words));
const medians = await interleave({ ours: () => node(cli, "--version"), peer: () => node("-e", "1") }, { rounds: 41 });
report("node -e 1", [{ measure: "cgwarden --version", unit: "ms", ...medians, target: 1 / 1.5 }]);
