import { quote } from "@cgwarden/hcl/internal";
import type { Task } from "../job.ts";
import { type Fields, isEmpty, isFields } from "../schema/fields.ts";
import type { Reporter } from "./reporter.ts";

/** Nomad's built-in providers, each with its one setting. */
const PROVIDERS: Readonly<Record<string, string>> = { nomad: "namespace", vault: "engine" };

export function checkVault({ Vault }: Task, reporter: Reporter): void {
  if (!Vault) return;
  if (Vault.ChangeMode)
    reporter.oneOf(Vault as { ChangeMode: string }, "ChangeMode", "vault's change_mode", ["noop", "restart", "signal"]);
  const cluster = `${Vault.Cluster || "default"}`;
  const problem = `the Vault cluster ${quote(cluster)} is not supported. Use "default".`;
  reporter.check(cluster === "default", Vault, "Cluster", problem);
}

export function checkSecrets(task: Task, reporter: Reporter): void {
  const secrets = [(task as object as Fields).Secrets].flat().filter(isFields);
  reporter.distinct(secrets as { Name: string }[], "Name", "secret's name");
  for (const secret of secrets) {
    const [name, provider, path] = [`${secret.Name ?? ""}`, `${secret.Provider ?? ""}`, `${secret.Path ?? ""}`];
    const check = (holds: unknown, field: string, problem: string): void =>
      reporter.check(holds, secret, field, `the secret ${quote(name)} ${problem}.`);
    check(/^\w{1,128}$/.test(name), "Name", "needs a name of up to 128 letters, digits and underscores");
    check(/^[^(){}]+$/.test(path.replace(/\$\{[\w.-]+\}/g, "x")), "Path", "needs a path, with no brackets or braces");
    if (!Object.hasOwn(PROVIDERS, provider)) {
      check(false, "Provider", `needs the provider "nomad" or "vault". Secret plugins are not supported`);
      continue;
    }
    check(provider !== "vault" || task.Vault, "Provider", 'needs a "vault" block in its task');
    check(isEmpty(secret.Env), "Env", 'cannot have an "env" block, which is for plugins');
    for (const [key, value] of Object.entries(isFields(secret.Config) ? secret.Config : {})) {
      check(key === PROVIDERS[provider], "Config", `has no setting ${quote(key)}, only "${PROVIDERS[provider]}"`);
      check(key !== "engine" || value === "kv" || value === "kv_v2", "Config", 'needs the engine "kv" or "kv_v2"');
    }
  }
}
