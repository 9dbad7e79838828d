import { UserError } from "../../model/errors.ts";
import type { Variables } from "../../ports/variables.ts";
import { readItems } from "../shared/variable-items.ts";

/** Each of `flags` is `PATH:KEY=VALUE`. */
export async function setVariables(variables: Variables, Namespace: string, flags: readonly string[]): Promise<void> {
  const byPath = new Map<string, string[]>();
  for (const flag of flags) {
    const [, path, item = ""] = /^([^:=]+):([^=]+=.*)$/s.exec(flag) ?? [];
    if (!path) throw new UserError("--nomad-var takes PATH:KEY=VALUE, as in nomad/jobs/web:password=@password.txt");
    byPath.set(path, [...(byPath.get(path) ?? []), item]);
  }
  for (const [Path, items] of byPath) await variables.put({ Namespace, Path }, await readItems(items));
}
