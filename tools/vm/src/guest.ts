// Importing this outside a guest throws, before any test has touched a cgroup.
export * from "./host.ts";
export { boot, cgroupRoot, cgroupVersion, kernel, layout } from "./support/context.ts";
export { enableSwap, keptDir, mountDisk, scratchDisk } from "./support/disks.ts";
export {
  type Engine,
  REGISTRY_LOGIN,
  startDocker,
  startPodman,
  startRegistry,
  useCniPlugins,
} from "./support/engines.ts";
