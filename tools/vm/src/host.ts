// Helpers that touch no cgroup, for tests and benchmarks that run on the developer's machine.
export { repoRoot } from "./paths.ts";
export { childPath, cli, nomadOfflineConfig, nomadPath } from "./support/locations.ts";
export { consulPath, goPath, nginxPath, prometheusPath, traefikPath, vaultPath } from "./support/peer-programs.ts";
export { type Finished, type Running, type RunOptions, run, sh, start } from "./support/processes.ts";
export { buildLastRelease, LAST_RELEASE } from "./support/release.ts";
export { freePorts, tempDir } from "./support/scratch.ts";
export { START_USER_MANAGER } from "./support/user-manager.ts";
export { waitFor } from "./support/wait-for.ts";
