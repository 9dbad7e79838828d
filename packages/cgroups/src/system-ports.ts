import fs from "node:fs";
import { type EventPort, type FilePort, type KernelPorts, systemClock } from "@cgwarden/core";
import {
  bpf,
  closeDescriptor,
  openDescriptor,
  openEventCounter,
  readControlFile,
  tryLock,
  watchPressure,
  writeControlFile,
} from "@cgwarden/linux";
import { makeDirectory, removeDirectory } from "@cgwarden/linux/internal";

const { O_RDONLY, O_WRONLY, O_DIRECTORY, W_OK } = fs.constants;
// With O_CREAT, a missing control file would give a misleading EACCES. Node takes a number here; its types do not.
const EXISTING_ONLY = { encoding: "utf8", flag: O_WRONLY as unknown as string } as const;

const files: FilePort = {
  // Detection reads /proc, and must be able to say "no cgroups here" where the native code cannot load.
  read: (path) => (path.startsWith("/proc/") ? fs.readFileSync(path, "utf8") : readControlFile(path)),
  write: writeControlFile,
  writeBlocking: (path, text) =>
    new Promise((resolve, reject) =>
      fs.writeFile(path, text, EXISTING_ONLY, (error) => (error ? reject(error) : resolve())),
    ),
  mkdir: makeDirectory,
  rmdir: removeDirectory,
  rename: (from, to) => fs.renameSync(from, to),
  listDirectories(path) {
    // Most cgroups have no child, and a directory's link count says so without listing its many files.
    if (fs.statSync(path).nlink === 2) return [];
    const entries = fs.readdirSync(path, { withFileTypes: true });
    return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  },
  exists: (path) => fs.existsSync(path),
  isWritable(path) {
    try {
      fs.accessSync(path, W_OK);
      return true;
    } catch {
      return false;
    }
  },
};

const events: EventPort = {
  watchPressure,
  watchFile(path, listener) {
    const watcher = fs.watch(path, () => listener()).on("error", () => listener());
    return () => watcher.close();
  },
  watchOom(directory, listener) {
    const control = fs.openSync(`${directory}/memory.oom_control`, O_RDONLY);
    let counter: ReturnType<typeof openEventCounter> | undefined;
    try {
      counter = openEventCounter(listener);
      files.write(`${directory}/cgroup.event_control`, `${counter.descriptor} ${control}`);
      return counter.close;
    } catch (error) {
      counter?.close();
      throw error;
    } finally {
      // The registration lasts as long as the eventfd, so a watch costs one descriptor.
      fs.closeSync(control);
    }
  },
};

/** The ports to the kernel that this process runs on. Native code is loaded on first use. */
export function systemPorts(): KernelPorts {
  return {
    files,
    events,
    locks: { tryLock },
    processes: {
      ownPid: process.pid,
      ownUid: process.geteuid?.() ?? -1,
      signal: (pid, signal) => void process.kill(pid, signal),
    },
    bpf: { call: bpf, openDirectory: (path) => openDescriptor(path, O_RDONLY | O_DIRECTORY), close: closeDescriptor },
    clock: systemClock,
  };
}
