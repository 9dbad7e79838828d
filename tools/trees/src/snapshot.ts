import type { FakeKernel } from "@cgwarden/fake-fs";

/** Every cgroup, with its cores and those of its processes that a test started. */
export function snapshot(kernel: FakeKernel, directory = "/sys/fs/cgroup"): Record<string, string> {
  const { files } = kernel.ports;
  const read = (file: string): string =>
    files.exists(`${directory}/${file}`) ? files.read(`${directory}/${file}`).trim() : "";
  const pids = read("cgroup.procs")
    .split("\n")
    .filter((pid) => kernel.processes().some((it) => `${it.pid}` === pid));
  const below = files.listDirectories(directory).map((child) => snapshot(kernel, `${directory}/${child}`));
  return Object.assign({ [directory]: `cpus ${read("cpuset.cpus")}; pids ${pids.sort()}` }, ...below);
}
