import { basename, dirname, join, resolve } from "node:path";
import type { QemuConfig } from "../../config/qemu-settings.ts";
import { taskPorts } from "../../model/allocation.ts";
import { UserError } from "../../model/errors.ts";
import type { RunSpec } from "../../ports/driver.ts";
import { type ProcessConfig, qemuRefusals, type VirtualMachine } from "./qemu-entry.ts";
import { findEmulators } from "./qemu-programs.ts";

type Run = RunSpec<ProcessConfig>;

export const MONITOR_SOCKET = "qm.sock";
const AGENT_SOCKET = "qa.sock";
const MAX_SOCKET_BYTES = 107;

/** Throws what the operator's rules forbid. */
export async function qemuCommand(run: Run, machine: VirtualMachine, plugin: QemuConfig): Promise<string[]> {
  const { config, placed } = run;
  const refusals = qemuRefusals(placed.task, config, plugin);
  if (refusals.length > 0) throw new UserError(refusals.join("; "));
  requireAllowedImage(run, machine.imagePath, plugin);
  const program = (await findEmulators(plugin)).get(machine.emulator);
  if (!program)
    throw new UserError(`qemu-system-${machine.emulator} is not on the agent's PATH, or not in emulators_allowlist`);
  const listening = (name: string): string => `${literal(socketPath(run, name))},server=on,wait=off`;
  return [
    program,
    ...["-machine", `type=${literal(machine.machineType)},accel=${literal(machine.accelerator)}`],
    ...["-name", literal(basename(machine.imagePath)), "-m", `${placed.resources.Memory.MemoryMB}M`],
    ...["-drive", `file=${literal(machine.imagePath)},if=${literal(machine.driveInterface)},id=image0`, "-nographic"],
    ...(machine.hasMonitor ? ["-monitor", `unix:${listening(MONITOR_SOCKET)}`] : []),
    ...(machine.hasGuestAgent
      ? [
          ...["-chardev", `socket,path=${listening(AGENT_SOCKET)},id=qga0`, "-device", "virtio-serial"],
          ...["-device", "virtserialport,chardev=qga0,name=org.qemu.guest_agent.0"],
        ]
      : []),
    ...config.args,
    ...networkArguments(run, machine),
    ...(machine.accelerator === "kvm" ? kvmArguments(run) : []),
  ];
}

/** In a list of QEMU's options, a lone comma would start another. */
function literal(text: string): string {
  return text.replaceAll(",", ",,");
}

function requireAllowedImage({ taskDirectory }: Run, imagePath: string, { imagePaths }: QemuConfig): void {
  // QEMU takes `json:{...}` and `file:/path` for the files that they name.
  if (/^[^/]*:/.test(imagePath)) throw new UserError(`image_path must be a file's path, such as "./${imagePath}"`);
  const path = resolve(taskDirectory, imagePath);
  const holds = (folder: string): boolean => `${path}/`.startsWith(join(folder, "/"));
  if (![dirname(taskDirectory), ...imagePaths].some(holds))
    throw new UserError(`image_path ${path} is outside the allocation's folder and the qemu plugin's image_paths`);
}

function socketPath({ taskDirectory }: Run, name: string): string {
  const path = join(taskDirectory, name);
  if (Buffer.byteLength(path) <= MAX_SOCKET_BYTES) return path;
  throw new UserError(
    `${path} is longer than a socket's ${MAX_SOCKET_BYTES} bytes. Shorten the task's name or data_dir`,
  );
}

function networkArguments({ placed, network }: Run, { portMap }: VirtualMachine): string[] {
  const ports = [...taskPorts(placed.resources), ...(placed.allocation.AllocatedResources.Shared.Ports ?? [])];
  const forwards = Object.entries(portMap).flatMap(([label, inside]) => {
    const port = ports.find(({ Label }) => Label === label);
    if (!port) throw new UserError(`port_map names ${JSON.stringify(label)}, which no network block has`);
    // A group's own namespace is reached at the port's `to`.
    const outside = network && (port.To ?? 0) > 0 ? port.To : port.Value;
    return ["udp", "tcp"].map((protocol) => `hostfwd=${protocol}::${outside}-:${inside}`);
  });
  if (forwards.length === 0) return [];
  return ["-netdev", `user,id=user.0,${forwards.join(",")}`, "-device", "virtio-net,netdev=user.0"];
}

function kvmArguments({ config, placed }: Run): string[] {
  const { Cores } = placed.task.Resources;
  return ["-enable-kvm", ...(Cores > 0 && !config.args.includes("-smp") ? ["-smp", `${Cores}`] : [])];
}
