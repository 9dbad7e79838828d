import type { BackendProvider } from "@cgwarden/core";
import { defineProvider } from "@cgwarden/engine";
import { V2Dialect } from "./dialect.ts";
import { DEFAULT_PARENT } from "./names.ts";

/** The backend for the unified hierarchy: `nomad.slice/{share,reserve}.slice/NAME.scope`. */
export const cg2: Required<BackendProvider> = defineProvider(
  DEFAULT_PARENT,
  (options, parent) => new V2Dialect(options, parent),
);
