import type { BackendProvider } from "@cgwarden/core";
import { defineProvider } from "@cgwarden/core/internal";
import { V1Dialect } from "./dialect.ts";

/** The backend for per-controller hierarchies: `CONTROLLER/nomad/NAME`, and `cpuset/nomad/{share,reserve/NAME}`. */
export const cg1: Required<BackendProvider> = defineProvider(
  "nomad",
  (options, parent) => new V1Dialect(options, parent),
);
