import { AccessError } from "../../model/access-error.ts";
import type { Path } from "./parse.ts";

/** A value, and the name under which it was found. */
export interface Found {
  readonly name: string;
  readonly value: unknown;
}

/** The fields whose keys are the user's, so that a missing key is no mistake. JSON does not tell them from records. */
const MAPS = new Set(
  `Attributes Config ConstraintFiltered Details DimensionExhausted Drivers Env FailedTGAllocs Header HostNetworks
  HostVolumes Items Links Meta NodesAvailable QueuedAllocations Summary TaggedAddresses TaskGroups TaskResources
  TaskStates Tasks Volumes`.split(/\s+/),
);

/** Nomad's records always have these, and ours only when they are set. */
const EMPTY_WHEN_ABSENT = new Set(["DeploymentID", "NextEval", "NodeID", "PreviousEval", "BlockedEval"]);

export function unusable(path: Path, problem: string): AccessError {
  return new AccessError(400, `Cannot apply the filter to ${path.join(".")}: ${problem}`);
}

/** Follows `path` from a loop's variable, or else from the record. Whatever lies below a nil is nil. */
export function lookUp(path: Path, record: object, variables: ReadonlyMap<string, Found>): Found {
  const variable = variables.get(path[0] ?? "");
  let found = variable ?? { name: "", value: record };
  for (const name of variable ? path.slice(1) : path) found = { name, value: fieldOf(found, name, path) };
  return found.value instanceof Date ? { ...found, value: found.value.toISOString() } : found;
}

function fieldOf({ name, value }: Found, key: string, path: Path): unknown {
  if (value === null || value === undefined) return undefined;
  if (typeof value !== "object") throw unusable(path, `${name} is a ${typeof value}, which has no fields`);
  if (Array.isArray(value)) {
    if (/^\d+$/.test(key)) return value[Number(key)];
    throw unusable(path, `${name} is a list; write ${name}.0, or: any ${name} as one { ... }`);
  }
  const own = Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;
  if (own !== undefined || MAPS.has(name)) return own;
  if (EMPTY_WHEN_ABSENT.has(key)) return "";
  if (Object.hasOwn(value, key)) return undefined;
  throw unusable(path, `there is no field ${JSON.stringify(key)}. There are: ${Object.keys(value).sort().join(", ")}`);
}
