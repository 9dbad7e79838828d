import { createFakeKernel, type FakeKernelOptions } from "../src/index.ts";

export const ROOT = "/sys/fs/cgroup";
export const MIB = 2 ** 20;

/** The errno of `action`, or `ok`. */
export function outcome(action: () => unknown): string {
  try {
    action();
    return "ok";
  } catch (error) {
    return (error as NodeJS.ErrnoException).code ?? String(error);
  }
}

export const settle = () => new Promise((resolve) => setImmediate(resolve));

/** A kernel with one cgroup `a`, which has `controller`. */
export function withCgroup(controller: string, options: FakeKernelOptions = {}) {
  const kernel = createFakeKernel(options);
  const { files } = kernel.ports;
  const isV2 = files.exists(`${ROOT}/cgroup.controllers`);
  const path = isV2 ? `${ROOT}/a` : `${ROOT}/${controller}/a`;
  if (isV2 && !["freezer", "devices"].includes(controller))
    files.write(`${ROOT}/cgroup.subtree_control`, `+${controller}`);
  files.mkdir(path);
  const read = (file: string) => files.read(`${path}/${file}`).trim();
  const write = (file: string, text: string | number) => outcome(() => files.write(`${path}/${file}`, `${text}`));
  return { kernel, files, path, read, write };
}
