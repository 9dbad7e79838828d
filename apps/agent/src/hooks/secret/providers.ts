import { ExactNumber, exactData } from "../../external/vault/exact-data.ts";
import { UserError } from "../../model/errors.ts";
import { parseVaultPath } from "../../model/vault-path.ts";
import type { VaultSession } from "../../ports/vault.ts";
import type { BlockingQuery, WorkloadApi } from "../../ports/workloads.ts";

/** A task's `secret` block. */
export interface SecretBlock {
  readonly Name: string;
  readonly Provider: string;
  readonly Path: string;
  readonly Config?: { readonly namespace?: string; readonly engine?: string } | null;
}

export type Items = Readonly<Record<string, string>>;

/** Waits for a variable that does not exist yet, and calls `onMissing` first. */
export async function fromNomad(
  workloads: WorkloadApi,
  { Path, Config }: SecretBlock,
  caller: Pick<BlockingQuery, "workload" | "signal">,
  onMissing: (problem: string) => void,
): Promise<Items> {
  const path = Path.replace(/^\/+|\/+$/g, "");
  for (let afterIndex = 0; ; ) {
    const { value, index } = await workloads.variable(path, { ...caller, afterIndex, namespace: Config?.namespace });
    if (value) return value.Items;
    const never = workloads.whyNeverSet(path);
    if (never) throw new UserError(never);
    onMissing(`there is no variable at ${path}`);
    afterIndex = Math.max(1, index);
  }
}

export async function fromVault(
  session: VaultSession | undefined,
  { Path, Config }: SecretBlock,
  signal: AbortSignal,
): Promise<Items> {
  if (!session) throw new UserError('the provider "vault" needs a vault block in the task');
  const { value } = await session.ask({ kind: "read", ...parseVaultPath(Path) }, 0, signal);
  const data = exactData(value) ?? {};
  const isVersioned = isRecord(data.data) && isRecord(data.metadata) && "version" in data.metadata;
  if (isVersioned !== (Config?.engine === "kv_v2")) {
    const engine = isVersioned ? "kv_v2" : "kv";
    throw new UserError(
      `${Path} is in another kind of engine than its block says. Set config { engine = "${engine}" }`,
    );
  }
  const items = Object.entries(isVersioned ? (data.data as object) : data);
  return Object.fromEntries(items.map(([key, item]) => [key, asText(item)]));
}

function isRecord(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

function asText(item: unknown): string {
  if (item instanceof ExactNumber) return item.digits;
  return isRecord(item) ? JSON.stringify(item) : `${item ?? ""}`;
}
