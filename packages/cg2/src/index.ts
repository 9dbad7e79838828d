import type { BackendProvider } from "@cgwarden/core";
import { defineProvider } from "@cgwarden/core/internal";
import { V2Dialect } from "./dialect.ts";

/** The backend for the unified hierarchy: `nomad.slice/{share,reserve}.slice/NAME.scope`. */
export const cg2: Required<BackendProvider> = defineProvider(
  "nomad.slice",
  (options, parent) => new V2Dialect(options, parent),
);
