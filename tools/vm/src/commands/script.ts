import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { runGuest } from "../machine/accelerator.ts";
import type { Share } from "../machine/initrd.ts";
import { kernels, layouts, parseTarget } from "../machine/layouts.ts";
import { UsageError } from "../programs.ts";
import { command } from "./command.ts";

const usage = `Usage: pnpm vm [options] SCRIPT
       pnpm vm [options] -c COMMANDS

Runs bash as root in a throwaway guest, and exits as it does, or with 124 if the guest gives no answer.

  -l, --layout NAME[@KERNEL]  ${Object.keys(layouts).join(" ")}
                              on Linux ${kernels.join(" or ")} (default v2@${kernels[0]})
  -t, --timeout SECONDS       default 300
  -r, --read DIR              share a folder; the guest's changes stay in the guest
  -w, --write DIR             share a folder that the guest may change
  --cpus N, --memory MB, --kernel-args TEXT`;

await command(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      command: { type: "string", short: "c" },
      layout: { type: "string", short: "l", default: "v2" },
      timeout: { type: "string", short: "t", default: "300" },
      read: { type: "string", short: "r", multiple: true, default: [] },
      write: { type: "string", short: "w", multiple: true, default: [] },
      cpus: { type: "string", default: "4" },
      memory: { type: "string", default: "3072" },
      "kernel-args": { type: "string" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    console.log(usage);
    return 0;
  }
  if (positionals.length !== (values.command === undefined ? 1 : 0)) throw new UsageError(usage);
  // pnpm starts a script at the root, and says here where the user was.
  const cwd = process.env.INIT_CWD ?? process.cwd();
  const existing = (path: string): string => {
    if (!existsSync(resolve(cwd, path))) throw new UsageError(`${path} does not exist`);
    return resolve(cwd, path);
  };
  const count = (flag: "timeout" | "cpus" | "memory"): number => {
    if (!/^[1-9]\d*$/.test(values[flag])) throw new UsageError(`--${flag} takes a whole number`);
    return Number(values[flag]);
  };
  const result = await runGuest({
    target: parseTarget(values.layout),
    script: values.command ?? readFileSync(existing(positionals[0] ?? ""), "utf8"),
    cwd,
    shares: [
      ...values.read.map((path): Share => ({ folder: existing(path), access: "ro" })),
      ...values.write.map((path): Share => ({ folder: existing(path), access: "rw" })),
    ],
    cpus: count("cpus"),
    memoryMb: count("memory"),
    kernelArgs: values["kernel-args"],
    signal: AbortSignal.timeout(count("timeout") * 1000),
    onEvent: (event) => event.type === "output" && console.log(event.line),
  });
  if (result.status === undefined) console.error(`The script did not finish. The console ends:\n${result.console}`);
  return result.status ?? 124;
});
