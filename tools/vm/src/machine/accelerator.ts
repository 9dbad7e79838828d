import { accessSync, constants, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { hostname, release } from "node:os";
import { join } from "node:path";
import { cacheDir } from "../paths.ts";
import { UsageError } from "../programs.ts";
import { ensureKernel } from "./kernel.ts";
import { parseTarget } from "./layouts.ts";
import { type Accelerator, boot, type GuestOptions, type GuestResult } from "./qemu.ts";

const probeMs = 8000;
let chosen: Promise<Accelerator> | undefined;

/** KVM if a guest really boots with it: in some nested set-ups /dev/kvm opens and the guest then hangs. */
export function accelerator(): Promise<Accelerator> {
  chosen ??= choose();
  return chosen;
}

export async function runGuest(options: GuestOptions): Promise<GuestResult> {
  const usual = await accelerator();
  return boot(options, usual === "tcg" && options.parallelCpus ? "mttcg" : usual);
}

async function choose(): Promise<Accelerator> {
  const forced = process.env.CGWARDEN_VM_ACCEL;
  if (forced === "kvm" || forced === "tcg" || forced === "mttcg") return forced;
  if (forced) throw new UsageError(`CGWARDEN_VM_ACCEL is "${forced}"; it must be kvm, tcg or mttcg`);
  if (process.arch !== "x64" || !mayOpenKvm()) return "tcg";
  const verdict = join(cacheDir(), `accelerator-${hostname()}-${release()}`);
  if (!existsSync(verdict)) {
    const works = await bootsWithKvm();
    mkdirSync(cacheDir(), { recursive: true });
    writeFileSync(verdict, works ? "kvm" : "tcg");
  }
  return readFileSync(verdict, "utf8") === "kvm" ? "kvm" : "tcg";
}

function mayOpenKvm(): boolean {
  try {
    accessSync("/dev/kvm", constants.R_OK | constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

async function bootsWithKvm(): Promise<boolean> {
  const target = parseTarget("none");
  ensureKernel(target.kernel);
  const signal = AbortSignal.timeout(probeMs);
  return (await boot({ target, script: "node -e 1", signal, onEvent: () => {} }, "kvm")).status === 0;
}
