export { scratchFolder } from "./cleanup.ts";
export { command } from "./commands/command.ts";
export { accelerator, runGuest } from "./machine/accelerator.ts";
export { parseTarget, type Target, targetName } from "./machine/layouts.ts";
export { repoRoot } from "./paths.ts";
export { shellQuote, UsageError } from "./programs.ts";
export { buildCliFor, bundleWithChildren } from "./suite/bundle.ts";
export { findFiles, loadFiles, type TestFile } from "./suite/discover.ts";
export { installNomad, supportEnv } from "./suite/nomad.ts";
