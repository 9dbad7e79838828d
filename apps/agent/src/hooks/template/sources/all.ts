import type { Functions } from "@cgwarden/gotemplate";
import { consulCatalogFunctions } from "./consul-catalog.ts";
import { consulKeyFunctions } from "./consul-keys.ts";
import { nomadServiceFunctions } from "./nomad-services.ts";
import { nomadVariableFunctions } from "./nomad-variables.ts";
import type { Rendering } from "./source.ts";
import { taskFunctions } from "./task.ts";
import { vaultFunctions } from "./vault.ts";

const SOURCES = [
  taskFunctions,
  nomadVariableFunctions,
  nomadServiceFunctions,
  consulKeyFunctions,
  consulCatalogFunctions,
  vaultFunctions,
];

/** The functions that need data or the task. None looks at `rendering` before it is called. */
export function dataFunctions(rendering: Rendering): Functions {
  return Object.assign(Object.create(null), ...SOURCES.map((functionsOf) => functionsOf(rendering)));
}
