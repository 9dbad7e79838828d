import type { Fingerprint } from "@cgwarden/fingerprint";
import type { Finding } from "../finding.ts";

const USUAL_MOUNT_POINT = "/sys/fs/cgroup";
/** Without these, ordinary jobs cannot be limited or stopped. The others serve optional limits and statistics. */
const NEEDED_CONTROLLERS = ["cpu", "cpuset", "memory", "freezer"];

export function checkHost(host: Fingerprint, nomadIsRunning: boolean): Finding[] {
  return [
    ...checkMounts(host, nomadIsRunning),
    ...host.missingControllers.map(({ controller, problem, remedy }): Finding => {
      const severity = NEEDED_CONTROLLERS.includes(controller) ? "problem" : "warning";
      return { id: "missing-controller", severity, subject: controller, message: problem, remedy };
    }),
    ...checkAccess(host),
    ...checkSwap(host),
  ];
}

function* checkMounts(
  { version, unified, controllers, hidden }: Fingerprint,
  nomadIsRunning: boolean,
): Generator<Finding> {
  const subject = USUAL_MOUNT_POINT;
  if (version === null) {
    const message = `no cgroup filesystem with a controller is ${hidden.length > 0 ? "visible: another mount covers it" : "mounted"}`;
    const remedy = `mount -t cgroup2 cgroup2 ${subject}; or run with --no-cgroups, which enforces nothing`;
    yield { id: "no-cgroups", severity: "problem", subject, message, remedy };
    return;
  }
  const isUnifiedOnTop = unified === subject;
  const covered = hidden.find(
    ({ mountPoint, type }) => mountPoint === subject && (type === "cgroup2") !== isUnifiedOnTop,
  );
  if (covered) {
    const [top, mistake] = isUnifiedOnTop ? ["cgroup2", "v1"] : ["cgroup v1", "v2"];
    yield {
      id: "stacked-mounts",
      severity: "problem",
      subject,
      message:
        `${top} is mounted over a hidden ${covered.type} at ${subject}; a program that reads the first matching ` +
        `mount line, as Nomad does, takes this host for ${mistake}`,
      remedy: `cgwarden runs here as it is. For Nomad, have the boot scripts leave out the ${covered.type} mount, and reboot`,
    };
  }
  const isUsual = version === 2 ? isUnifiedOnTop : controllers.memory?.startsWith(`${subject}/`) !== false;
  if (nomadIsRunning && !isUsual) {
    const place = (version === 2 ? unified : controllers.memory) ?? subject;
    yield {
      id: "unusual-mounts",
      severity: "problem",
      subject: place,
      message: `the memory controller is at ${place}, where the running Nomad does not look, so Nomad enforces no limit`,
      remedy: `cgwarden runs here as it is. For Nomad, mount cgroup2 at ${subject}, or each v1 controller in its own folder there`,
    };
  }
}

function* checkAccess({
  version,
  unified,
  controllers,
  delegation,
  usableControllers,
}: Fingerprint): Generator<Finding> {
  if (version === null) return;
  const subject = (version === 2 ? unified : Object.values(controllers)[0]) ?? USUAL_MOUNT_POINT;
  if (delegation.access === "read-only") {
    const remedy =
      "give the container a writable cgroup mount (Docker: --privileged --cgroupns=private), or remount it rw";
    yield { id: "read-only", severity: "problem", subject, message: `${subject} is mounted read-only`, remedy };
  }
  if (delegation.access === "none") {
    const remedy =
      version === 2
        ? "run as root, or in a delegated cgroup: systemd-run --user --scope -p Delegate=yes cgwarden ..."
        : "run as root; v1 cannot be delegated";
    yield { id: "no-delegation", severity: "warning", subject, message: "this user may not make cgroups here", remedy };
  }
  const withheld = NEEDED_CONTROLLERS.filter(
    (name) => usableControllers.includes(name) && !delegation.controllers.includes(name),
  );
  if (delegation.access === "delegated" && withheld.length > 0) {
    yield {
      id: "no-delegation",
      severity: "warning",
      subject: delegation.directory ?? subject,
      message: `${delegation.directory} is delegated without ${withheld.join(", ")}`,
      remedy: "set Delegate=cpu cpuset io memory pids on the unit, and for a user's units on user@.service too",
    };
  }
}

function* checkSwap({ features, memory, usableControllers }: Fingerprint): Generator<Finding> {
  if (features.swapAccounting !== false || !memory.swapBytes || !usableControllers.includes("memory")) return;
  yield {
    id: "no-swap-accounting",
    severity: "warning",
    subject: "memory",
    message: "the host has swap but does not account for it, so a task can go past its memory limit into swap",
    remedy: "boot with swapaccount=1, or turn swap off",
  };
}
