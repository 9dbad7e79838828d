import { UserError } from "./errors.ts";

/** Splits `/kv/app?version=2`. */
export function parseVaultPath(written: string): { path: string; parameters?: string } {
  const [, before = "", parameters] = /^([^?]*)(?:\?(.*))?$/s.exec(written.trim()) ?? [];
  const path = before.replace(/^\/+|\/+$/g, "");
  if (path === "") throw new UserError(`${JSON.stringify(written)} is no path in Vault`);
  return { path, ...(parameters && { parameters: `${new URLSearchParams(parameters)}` }) };
}
