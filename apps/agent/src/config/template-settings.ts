import { over } from "./over.ts";
import * as read from "./readers.ts";

/** The client's `template` block. */
export interface TemplateConfig {
  /** A `*` stands for any text. */
  readonly functionDenylist: readonly string[];
  /** `source` and `file` may read the host's files. */
  readonly disableSandbox: boolean;
  /** Templates read Consul with the agent's `consul.token`. */
  readonly useClientConsulToken: boolean;
  readonly blockQueryWaitMs: number;
  /** For a template with no `wait` of its own. */
  readonly wait: Wait;
  /** For one that has. */
  readonly waitBounds: Wait;
  readonly retry: Readonly<Record<"consul" | "nomad" | "vault" | "file", Retry>>;
}

export interface Wait {
  readonly minMs: number;
  readonly maxMs: number;
}

export interface Retry {
  /** 0 for no end. */
  readonly attempts: number;
  readonly backoffMs: number;
  /** 0 for no limit. */
  readonly maxBackoffMs: number;
}

const RETRY: Retry = { attempts: 0, backoffMs: 250, maxBackoffMs: 10_000 };

export const defaultTemplateConfig: TemplateConfig = {
  functionDenylist: ["executeTemplate", "plugin", "writeToFile"],
  disableSandbox: false,
  useClientConsulToken: false,
  blockQueryWaitMs: 300_000,
  wait: { minMs: 5000, maxMs: 240_000 },
  waitBounds: { minMs: 0, maxMs: Number.MAX_SAFE_INTEGER },
  retry: { consul: RETRY, nomad: RETRY, vault: RETRY, file: RETRY },
};

const names: read.Reader<string[]> = read.listOf(read.text);

export const TEMPLATE_READERS = {
  "client.template.function_denylist": names as read.Reader<string[]>,
  "client.template.function_blacklist": names as read.Reader<string[]>,
  "client.template.disable_file_sandbox": read.bool,
  "client.template.use_client_consul_token": read.bool,
  "client.template.block_query_wait": read.milliseconds,
  "client.template.wait.min": read.milliseconds,
  "client.template.wait.max": read.milliseconds,
  "client.template.wait_bounds.min": read.milliseconds,
  "client.template.wait_bounds.max": read.milliseconds,
  "client.template.consul_retry.attempts": read.count,
  "client.template.consul_retry.backoff": read.milliseconds,
  "client.template.consul_retry.max_backoff": read.milliseconds,
  "client.template.nomad_retry.attempts": read.count,
  "client.template.nomad_retry.backoff": read.milliseconds,
  "client.template.nomad_retry.max_backoff": read.milliseconds,
  "client.template.vault_retry.attempts": read.count,
  "client.template.vault_retry.backoff": read.milliseconds,
  "client.template.vault_retry.max_backoff": read.milliseconds,
} as const;

/** No read of ours is stale. */
export const TEMPLATE_IGNORED: readonly string[] = ["client.template.max_stale"];

type TemplateSettings = { [P in keyof typeof TEMPLATE_READERS]?: ReturnType<(typeof TEMPLATE_READERS)[P]> };

export function buildTemplate(settings: TemplateSettings): TemplateConfig {
  const wait = (name: "wait" | "wait_bounds", base: Wait): Wait =>
    over(base, { minMs: settings[`client.template.${name}.min`], maxMs: settings[`client.template.${name}.max`] });
  const retry = (source: "consul" | "nomad" | "vault"): Retry =>
    over(RETRY, {
      attempts: settings[`client.template.${source}_retry.attempts`],
      backoffMs: settings[`client.template.${source}_retry.backoff`] || undefined,
      maxBackoffMs: settings[`client.template.${source}_retry.max_backoff`],
    });
  return over(defaultTemplateConfig, {
    functionDenylist: settings["client.template.function_denylist"] ?? settings["client.template.function_blacklist"],
    disableSandbox: settings["client.template.disable_file_sandbox"],
    useClientConsulToken: settings["client.template.use_client_consul_token"],
    blockQueryWaitMs: settings["client.template.block_query_wait"] || undefined,
    wait: wait("wait", defaultTemplateConfig.wait),
    waitBounds: wait("wait_bounds", defaultTemplateConfig.waitBounds),
    retry: { consul: retry("consul"), nomad: retry("nomad"), vault: retry("vault"), file: RETRY },
  });
}
