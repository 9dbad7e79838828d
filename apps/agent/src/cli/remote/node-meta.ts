import { UserError } from "../../model/errors.ts";
import type { MetaLayers } from "../../ports/node-meta.ts";
import { splitAssignment } from "../shared/options.ts";
import { ApiClient } from "./api-client.ts";
import { findNode } from "./find.ts";
import { printJson, printTable } from "./print.ts";
import type { ConnectionOptions } from "./settings.ts";

interface MetaOptions extends ConnectionOptions {
  readonly nodeId?: string;
}

export async function readMeta(options: MetaOptions & { json?: boolean }): Promise<void> {
  const api = new ApiClient(options);
  const layers = await api.get<MetaLayers>("client/metadata", await scopeOf(api, options));
  if (options.json) return printJson(layers);
  const dynamic = new Map(Object.entries(layers.Dynamic ?? {}));
  const rows = Object.entries({ ...layers.Dynamic, ...layers.Meta })
    .sort(([one], [other]) => one.localeCompare(other))
    .map(([key, value]) => [key, value ?? "", value === null ? "unset" : dynamic.has(key) ? "dynamic" : "settings"]);
  printTable(["Key", "Value", "Source"], rows, "No metadata");
}

export async function applyMeta(pairs: readonly string[], options: MetaOptions & { unset?: string[] }): Promise<void> {
  const unset = (options.unset ?? []).flatMap((keys) => keys.split(",")).map((key) => [key.trim(), null]);
  const changes = [...unset, ...pairs.map((pair) => splitAssignment(pair, "node meta apply"))];
  if (changes.length === 0) throw new UserError("Give key=value, or --unset key.");
  const api = new ApiClient(options);
  await api.write("POST", "client/metadata", await scopeOf(api, options), { Meta: Object.fromEntries(changes) });
}

async function scopeOf(api: ApiClient, { nodeId }: MetaOptions): Promise<{ node_id?: string }> {
  return nodeId === undefined ? {} : { node_id: (await findNode(api, nodeId)).ID };
}
