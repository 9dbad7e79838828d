import { quote } from "@cgwarden/hcl/internal";
import type { Task } from "../job.ts";
import { type Fields, isFields } from "../schema/fields.ts";
import type { Reporter } from "./reporter.ts";

export function checkIdentities(task: Task, reporter: Reporter): void {
  const { Identity, Identities } = task as object as Fields;
  const seen = new Set<string>();
  for (const identity of [Identity, Identities].flat().filter(isFields)) {
    const { Audience, ChangeMode, ChangeSignal, File } = identity;
    const [name, ttl, path] = [
      `${identity.Name || "default"}`,
      Number(identity.TTL ?? 0),
      `${identity.Filepath ?? ""}`,
    ];
    const check = (holds: unknown, field: string, problem: string): void =>
      reporter.check(holds, identity, field, `the identity ${quote(name)} ${problem}.`);
    check(/^[\w-]{1,128}$/.test(name), "Name", "needs a name of up to 128 letters, digits, dashes and underscores");
    check(!seen.has(name), "Name", "is declared twice");
    seen.add(name);
    check(![Audience].flat().includes(""), "Audience", "has an empty audience");
    if (ChangeMode)
      reporter.oneOf(identity as { ChangeMode: string }, "ChangeMode", "an identity's change_mode", [
        "noop",
        "restart",
        "signal",
      ]);
    check(
      (ChangeMode === "signal") === Boolean(ChangeSignal),
      "ChangeSignal",
      'needs change_signal and change_mode = "signal" together',
    );
    check(ttl >= 0, "TTL", "cannot have a negative ttl");
    check(ttl <= 0 || name !== "default", "TTL", "cannot have a ttl. Give the block a name of its own");
    check(!path || File, "Filepath", "needs file = true to have a filepath");
    check(
      !path || isInside(path),
      "Filepath",
      'needs a filepath inside the task\'s folder or "../alloc", with no variables, such as "local/token"',
    );
  }
}

function isInside(path: string): boolean {
  const names = path.replace(/^\.\.\/alloc\//, "").split("/");
  return !path.includes("${") && !names.includes("..") && !["", "."].includes(names.at(-1) ?? "");
}
