import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { errnoOf } from "@cgwarden/core/util";
import type { EngineConfig } from "../../../config/engine-config.ts";
import { PassingError, UserError } from "../../../model/errors.ts";
import type { RegistryAuth } from "../config/container-config.ts";
import { registryOf } from "./reference.ts";

interface AuthFile {
  readonly auths?: Readonly<Record<string, RegistryAuth & { readonly auth?: string }>>;
  readonly credHelpers?: Readonly<Record<string, string>>;
  readonly credsStore?: string;
}

const HELPER_TIMEOUT_MS = 60_000;
/** The name under which Docker's tools file Docker Hub. */
const HUB = "https://index.docker.io/v1/";

/** From the plugin's file, that file's helpers, then the plugin's helper. No error quotes what any of them holds. */
export async function findCredentials(
  registry: string,
  { authFile, authHelper }: EngineConfig,
  signal: AbortSignal,
): Promise<RegistryAuth | undefined> {
  const file = authFile ? await readAuthFile(authFile) : {};
  const entryFor = <T>(entries: Readonly<Record<string, T>> = {}): T | undefined =>
    Object.entries(entries).find(([address]) => registryOf(address) === registry)?.[1];
  const { auth, ...written } = entryFor(file.auths) ?? {};
  const [, username, password] = /^([^:]*):(.*)/s.exec(Buffer.from(auth ?? "", "base64").toString()) ?? [];
  const stored: RegistryAuth = auth ? { ...written, username, password } : written;
  if (secretsOf(stored).length > 0) return stored;
  for (const helper of [entryFor(file.credHelpers), file.credsStore, authHelper]) {
    const found = helper && (await askHelper(`docker-credential-${helper}`, registry, signal));
    if (found) return found;
  }
  return undefined;
}

export function secretsOf(auth: RegistryAuth | undefined): string[] {
  return [auth?.password, auth?.identitytoken, auth?.registrytoken].flatMap((secret) => secret || []);
}

async function readAuthFile(path: string): Promise<AuthFile> {
  try {
    return JSON.parse(new TextDecoder().decode(await readFile(path))) ?? {};
  } catch (error) {
    throw new UserError(`cannot read the registry credentials in ${path}: ${errnoOf(error) ?? "it is not JSON"}`);
  }
}

async function askHelper(program: string, registry: string, signal: AbortSignal): Promise<RegistryAuth | undefined> {
  const asking = promisify(execFile)(program, ["get"], { signal, timeout: HELPER_TIMEOUT_MS });
  // A helper may exit without reading.
  asking.child.stdin?.on("error", () => {}).end(registry === "docker.io" ? HUB : registry);
  try {
    const { Username, Secret } = JSON.parse((await asking).stdout);
    if (!Secret) return undefined;
    return Username === "<token>" ? { identitytoken: Secret } : { username: Username, password: Secret };
  } catch (error) {
    signal.throwIfAborted();
    const { code, stdout, killed } = error as { code?: unknown; stdout?: string; killed?: boolean };
    if (stdout?.includes("credentials not found")) return undefined;
    if (code === "ENOENT") throw new UserError(`the credential helper ${program} is not on the agent's PATH`);
    const problem = killed ? "gave no answer" : code === undefined ? "did not answer with JSON" : `failed with ${code}`;
    throw new PassingError(
      `the credential helper ${program} ${problem} for ${registry}; run "${program} get" to see why`,
    );
  }
}
