import { type DriverConfig, readDriverConfig, type Task } from "@cgwarden/jobspec";
import { LIMIT_SETTINGS, readSettings, type Settings } from "@cgwarden/jobspec/internal";
import type { QemuConfig } from "../../config/qemu-settings.ts";
import type { DriverEntry } from "../../ports/driver.ts";
import { SHARED, statusOf } from "./entries.ts";

export interface VirtualMachine {
  readonly imagePath: string;
  readonly emulator: string;
  readonly machineType: string;
  readonly accelerator: string;
  readonly driveInterface: string;
  readonly hasMonitor: boolean;
  readonly hasGuestAgent: boolean;
  readonly portMap: Readonly<Record<string, number>>;
}

export interface ProcessConfig extends DriverConfig {
  /** For `qemu`, whose `args` follow those that describe it. */
  readonly machine?: VirtualMachine;
}

const KEYS = "accelerator args drive_interface emulator graceful_shutdown guest_agent image_path machine_type port_map";
const INTERFACES = ["ide", "scsi", "sd", "mtd", "floppy", "pflash", "virtio", "none"];
const LEAST_MEMORY_MB = 128;

/** `raw_exec`, with the host's QEMU as its command. */
export const qemu: DriverEntry<ProcessConfig> = {
  ...SHARED,
  name: "qemu",
  capabilities: { filesystem: "host" },
  async probe(context) {
    if (!context.config.qemu.enabled) return statusOf("disabled", context);
    const { problem, attributes } = await (await import("./qemu-programs.ts")).probeQemu(context.config.qemu);
    return { ...statusOf(problem, context), attributes };
  },
  readConfig,
  refusals: (task, config, context) =>
    context.config.qemu.enabled
      ? qemuRefusals(task, config, context.config.qemu)
      : ['the qemu driver is off on this node; it needs a plugin "qemu" block, and must not be denylisted'],
};

function readConfig(task: Task, fill?: (text: string) => string): ProcessConfig {
  const { machine, args } = readSettings(task, fill, (settings) => {
    settings.allowOnly([...KEYS.split(" "), ...LIMIT_SETTINGS], "the config of qemu");
    return { machine: readMachine(settings), args: settings.texts("args") ?? [] };
  });
  const limits = Object.entries(task.Config ?? {}).filter(([name]) => LIMIT_SETTINGS.includes(name));
  const Config = { ...Object.fromEntries(limits), command: "qemu" };
  return { ...readDriverConfig({ ...task, Driver: "raw_exec", Config }, fill), args, machine };
}

function readMachine(settings: Settings): VirtualMachine {
  const imagePath = settings.text("image_path") || settings.refuse("image_path", "is required") || "";
  const driveInterface = settings.text("drive_interface") || "ide";
  if (!INTERFACES.includes(driveInterface) && !isReference(driveInterface))
    settings.refuse("drive_interface", `must be one of ${INTERFACES.join(", ")}`);
  return {
    ...{ imagePath, driveInterface },
    emulator: (settings.text("emulator") || "x86_64").replace(/^qemu-system-/, ""),
    machineType: settings.text("machine_type") || "pc",
    accelerator: settings.text("accelerator") || "tcg",
    hasMonitor: settings.bool("graceful_shutdown") ?? false,
    hasGuestAgent: settings.bool("guest_agent") ?? false,
    portMap: settings.map("port_map", (block, label) => block.integer(label, 1, 65535)) ?? {},
  };
}

function isReference(text: string): boolean {
  return text.includes("${");
}

/** Judged at admission, and again at the start, once references have been filled in. */
export function qemuRefusals(task: Task, { args }: ProcessConfig, { allowedArgs }: QemuConfig): string[] {
  const flags = allowedArgs.length > 0 ? args.filter((arg) => arg.trim().startsWith("-")) : [];
  return [
    ...flags
      .filter((flag) => !allowedArgs.includes(flag))
      .map((flag) => `${JSON.stringify(flag)} is not in the qemu plugin's args_allowlist`),
    ...(task.Resources.MemoryMB < LEAST_MEMORY_MB ? [`qemu needs a memory of at least ${LEAST_MEMORY_MB}`] : []),
    ...(task.VolumeMounts?.length ? ["the qemu driver does not support host volumes. Name a disk in args"] : []),
  ];
}
