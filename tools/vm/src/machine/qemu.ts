import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, ftruncateSync, openSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { atExit, scratchFolder } from "../cleanup.ts";
import { repoRoot } from "../paths.ts";
import { findProgram } from "../programs.ts";
import { decodeLine, type GuestEvent } from "./events.ts";
import { buildInitrd, type Share } from "./initrd.ts";
import { ensureKernel } from "./kernel.ts";
import { layouts, type Target, targetName } from "./layouts.ts";

export interface Hardware {
  readonly cpus?: number;
  readonly memoryMb?: number;
  /** Shares the CPUs and the memory out evenly. */
  readonly numaNodes?: number;
  readonly kernelArgs?: string;
}

export interface GuestOptions extends Hardware {
  readonly target: Target;
  /** Run by bash, as root. */
  readonly script: string;
  /** Folders that appear at the same path, beside /usr, /etc, Node and the repository. */
  readonly shares?: readonly Share[];
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
  /** A folder for the disk images, to give a later boot the same disks. */
  readonly disksDir?: string;
  /** Emulated CPUs run at once, as a benchmark needs, at the risk of a rare hang. */
  readonly parallelCpus?: boolean;
  /** Cuts the power. */
  readonly signal: AbortSignal;
  readonly onEvent: (event: GuestEvent) => void;
}

export interface GuestResult {
  /** The script's exit status; absent if the guest hung, crashed or never started. */
  readonly status?: number;
  /** The last words of the kernel and of QEMU. */
  readonly console: string;
}

/**
 * `tcg` emulates the CPUs in turn, and `mttcg` at once. With `mttcg`, QEMU 7.2 can go on running a breakpoint that the
 * kernel has just patched out of its own code, and the guest then hangs for good.
 */
export type Accelerator = "kvm" | "tcg" | "mttcg";

/** Emulated AVX is slower than the SSE code that programs fall back to. */
const emulatedCpu = ["-cpu", "Nehalem"];

const acceleratorArgs: Record<Accelerator, string[]> = {
  kvm: ["-accel", "kvm", "-cpu", "host"],
  tcg: ["-accel", "tcg,thread=single", ...emulatedCpu],
  mttcg: ["-accel", "tcg,thread=multi", ...emulatedCpu],
};

/** /dev/vda, /dev/vdb and /dev/vdc: sparse and blank. */
const disks = ["swap", "scratch", "kept"];
const diskBytes = 2 ** 30;

export async function boot(options: GuestOptions, accelerator: Accelerator): Promise<GuestResult> {
  const program = findProgram("qemu-system-x86_64", "qemu-system-x86");
  using work = scratchFolder();
  const consoleFile = join(work.path, "console");
  writeFileSync(consoleFile, "");
  const args = [
    ...acceleratorArgs[accelerator],
    "-serial",
    `file:${consoleFile}`,
    ...prepare(options, accelerator, work.path),
  ];
  const qemu = spawn(program, args, { stdio: ["ignore", "pipe", "pipe"] });
  const powerOff = (): void => void qemu.kill("SIGKILL");
  using _ = atExit(powerOff);
  options.signal.addEventListener("abort", powerOff);

  let status: number | undefined;
  let complaints = "";
  qemu.stderr.on("data", (chunk) => {
    complaints += chunk;
  });
  createInterface({ input: qemu.stdout, crlfDelay: Number.POSITIVE_INFINITY }).on("line", (line) => {
    for (const event of decodeLine(line)) {
      if (event.type === "done") {
        status = event.status;
        powerOff();
      }
      options.onEvent(event);
    }
  });
  await once(qemu, "close");
  return { status, console: `${readFileSync(consoleFile, "utf8")}${complaints}`.split("\n").slice(-30).join("\n") };
}

/** Writes the files that this boot needs, and returns the arguments that describe the machine. */
function prepare(options: GuestOptions, accelerator: Accelerator, work: string): string[] {
  const { target, script, cpus = 4, memoryMb = 3072, kernelArgs = "", cwd = repoRoot } = options;
  const kernelDir = ensureKernel(target.kernel);
  const shares = planShares([
    ...["/usr", "/etc", repoRoot, dirname(process.execPath), cwd].map((folder): Share => ({ folder, access: "ro" })),
    ...(options.shares ?? []),
  ]);
  const env = { PATH: "/.guest/bin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", HOME: "/root", ...options.env };
  const initrd = join(work, "initrd");
  writeFileSync(initrd, buildInitrd({ kernelDir, layout: target.layout, shares, cwd, env, script }));
  const commandLine = [
    "console=ttyS0 quiet panic=-1 mitigations=off cryptomgr.notests tsc=reliable no_timer_check",
    // QEMU reuses translated code only at the same address: with fixed addresses a process starts in half the time.
    accelerator === "kvm" ? "" : "norandmaps init_on_alloc=0",
    `cgwarden_guest=${targetName(target)}`,
    layouts[target.layout].kernelArgs,
    kernelArgs,
  ];
  return [
    ...["-nodefaults", "-display", "none", "-nic", "none", "-no-reboot", "-serial", "stdio"],
    ...["-smp", options.numaNodes ? `${cpus},sockets=${options.numaNodes}` : `${cpus}`, "-m", `${memoryMb}`],
    ...numaArguments(options.numaNodes ?? 0, cpus, memoryMb),
    ...["-kernel", join(kernelDir, "vmlinux"), "-initrd", initrd, "-append", commandLine.join(" ")],
    ...disks.flatMap((name) => ["-drive", drive(join(options.disksDir ?? work, `${name}.img`))]),
    ...shares.flatMap((share, index) => ["-virtfs", virtfs(share, index)]),
  ];
}

function numaArguments(nodes: number, cpus: number, memoryMb: number): string[] {
  return Array.from({ length: nodes }, (_, node) => [
    ...["-object", `memory-backend-ram,id=ram${node},size=${memoryMb / nodes}M`],
    ...["-numa", `node,memdev=ram${node},cpus=${(node * cpus) / nodes}-${((node + 1) * cpus) / nodes - 1}`],
  ]).flat();
}

/** Parents come first, and a read-only folder inside another share needs no mount of its own. */
function planShares(wanted: readonly Share[]): Share[] {
  const sorted = wanted
    .map((share) => ({ ...share, folder: realpathSync(share.folder) }))
    .sort((a, b) => a.folder.length - b.folder.length);
  return sorted.filter(
    ({ folder, access }, index) =>
      access === "rw" || !sorted.slice(0, index).some((outer) => `${folder}/`.startsWith(`${outer.folder}/`)),
  );
}

function drive(image: string): string {
  const fd = openSync(image, "a");
  ftruncateSync(fd, diskBytes);
  closeSync(fd);
  return `file=${optionValue(image)},format=raw,if=virtio,cache=unsafe`;
}

function virtfs({ folder, access }: Share, index: number): string {
  const common = `local,path=${optionValue(folder)},mount_tag=share${index},security_model=none,multidevs=remap`;
  return access === "ro" ? `${common},readonly=on` : common;
}

function optionValue(text: string): string {
  return text.replaceAll(",", ",,");
}
