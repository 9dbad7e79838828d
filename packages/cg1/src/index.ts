import type { BackendProvider } from "@cgwarden/core";
import { defineProvider } from "@cgwarden/engine";
import { V1Dialect } from "./dialect.ts";
import { DEFAULT_PARENT } from "./names.ts";

/** The backend for per-controller hierarchies: `CONTROLLER/nomad/NAME`, and `cpuset/nomad/{share,reserve/NAME}`. */
export const cg1: Required<BackendProvider> = defineProvider(
  DEFAULT_PARENT,
  (options, parent) => new V1Dialect(options, parent),
);
