import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Diagnostic, decodeSource, HclError } from "@cgwarden/hcl";
import { diagnose, quote, readLimited } from "@cgwarden/hcl/internal";
import type { AgentConfig } from "./agent-config.ts";
import { buildConfig } from "./build.ts";
import { mergeSettings } from "./merge.ts";
import { type Findings, readSettings, type Written } from "./read-file.ts";
import { readProblem } from "./read-problem.ts";
import type { Path } from "./settings.ts";

export interface LoadOptions {
  /** `--data-dir`, which wins over the files. */
  readonly dataDir?: string;
  readonly env?: Readonly<Record<string, string | undefined>>;
}

/** Everything found wrong with the configuration. `message` is ready to print. */
export class ConfigError extends HclError {
  override readonly name: string = "ConfigError";
}

/** Reads files and folders, HCL or JSON, in the order given. Each warning is one line. */
export function loadAgentConfig(
  paths: readonly string[],
  { dataDir, env = process.env }: LoadOptions = {},
): { config: AgentConfig; warnings: string[] } {
  const findings: Findings = { errors: [], warnings: [] };
  const attempt = <T>(path: string, work: () => T[]): T[] => {
    try {
      return work();
    } catch (error) {
      if (error instanceof HclError) findings.errors.push(...error.diagnostics);
      else if (error instanceof Error && "syscall" in error)
        findings.errors.push({ message: `Cannot read ${path}: ${readProblem(error)}.` });
      else throw error;
      return [];
    }
  };
  const files = paths
    .flatMap((path) => attempt(path, () => filesAt(path, findings)))
    .map((file) => attempt(file, () => readSettings(decodeSource(readLimited(file), file), findings)));
  const settings = mergeSettings(files, findings);
  if (dataDir) settings.data_dir = resolve(dataDir);
  const config = buildConfig(settings, env);
  checkTogether(config, files.flat(), findings);

  const stateDir = config.client.stateDir ?? (config.dataDir && join(config.dataDir, "client"));
  const tokenFile = stateDir && join(stateDir, "intro_token.jwt");
  const readToken = (file: string): string[] => (existsSync(file) ? [readFileSync(file, "utf8").trim()] : []);
  const introToken = env.NOMAD_CLIENT_INTRO_TOKEN || (tokenFile && attempt(tokenFile, () => readToken(tokenFile))[0]);
  if (findings.errors.length > 0) throw new ConfigError(findings.errors);
  return {
    config: introToken ? { ...config, client: { ...config.client, introToken } } : config,
    warnings: findings.warnings.map(oneLine),
  };
}

/** A folder gives its `.hcl` and `.json` files by name, without editors' temporary ones or subfolders. */
function filesAt(path: string, { warnings }: Findings): string[] {
  if (!statSync(path).isDirectory()) return [path];
  const files = readdirSync(path, { withFileTypes: true })
    .filter((entry) => !entry.isDirectory() && /\.(hcl|json)$/.test(entry.name) && !entry.name.startsWith(".#"))
    .map(({ name }) => join(path, name));
  if (files.length === 0) warnings.push({ message: `${path} holds no .hcl or .json file.` });
  return files.sort();
}

function checkTogether({ tls, client, vault }: AgentConfig, written: readonly Written[], findings: Findings): void {
  const last = (...paths: Path[]): Written | undefined => written.findLast(({ path }) => paths.includes(path));
  const refuse = (message: string, ...paths: Path[]): void =>
    void findings.errors.push(diagnose(message, last(...paths)?.place));
  if (client.minDynamicPort > client.maxDynamicPort) {
    const message = `min_dynamic_port (${client.minDynamicPort}) is above max_dynamic_port (${client.maxDynamicPort}).`;
    refuse(message, "client.min_dynamic_port", "client.max_dynamic_port");
  }
  if ((tls.http || tls.rpc) && !(tls.certFile && tls.keyFile))
    refuse("TLS needs cert_file and key_file.", "tls.http", "tls.rpc");
  if ((tls.rpc || (tls.http && tls.verifyHttpsClient)) && !tls.caFile) {
    refuse("TLS needs ca_file to verify the other side.", "tls.rpc", "tls.verify_https_client");
  }
  for (const [name, { device }] of Object.entries(client.network.hostNetworks)) {
    const message = `host_network ${quote(name)} has no address: its interface cannot be a template. Write the name out.`;
    if (device?.includes("{{")) findings.warnings.push(diagnose(message, last("client.host_network")?.place));
  }
  if (vault.enabled && vault.address && !(/^(https?|unix):\/\/./.test(vault.address) && URL.canParse(vault.address))) {
    const message = `vault.address must be a URL such as "https://vault.example.com:8200", not ${quote(vault.address)}.`;
    refuse(message, "vault.address");
  }
  const enabled = last("client.enabled");
  if (enabled?.value === false)
    findings.warnings.push(diagnose("client.enabled has no effect: the agent always runs tasks.", enabled.place));
}

function oneLine({ message, position }: Diagnostic): string {
  return position ? `${position.filename}:${position.line}:${position.column}: ${message}` : message;
}
