import { resolve } from "node:path";
import type { CgroupOptions } from "../config/agent-config.ts";
import { type AgentConfig, loadAgentConfig } from "../config/index.ts";
import { UserError } from "../model/errors.ts";
import { LOG_LEVELS } from "../util/log.ts";

const NO_DISCOVERY = "This client would find Nomad's servers through Consul, which cgwarden cannot do.";
const WAYS_OUT =
  'To join, list them, as in client { servers = ["nomad.service.consul"] }. To run alone, add server { enabled = true }.';

export interface AgentFlags extends CgroupOptions {
  readonly dev?: boolean;
  readonly config?: readonly string[];
  readonly dataDir?: string;
  readonly bind?: string;
  readonly node?: string;
  readonly dc?: string;
  readonly logLevel?: string;
  readonly logJson?: boolean;
  readonly externalKeeper?: boolean;
}

/** The config files with the flags on top. */
export function readSettings(flags: AgentFlags): { config: AgentConfig; warnings: string[] } {
  for (const name of ["dataDir", "bind", "node", "dc", "cgroupParent"] as const) {
    if (flags[name] === "") throw new UserError(`--${name.replace(/[A-Z]/, "-$&").toLowerCase()} cannot be empty.`);
  }
  const dataDir = flags.dataDir && resolve(flags.dataDir);
  const { config, warnings } = loadAgentConfig(flags.config ?? [], { dataDir, env: process.env });
  const logLevel = LOG_LEVELS.find((level) => level === (flags.logLevel?.toLowerCase() ?? config.logLevel));
  if (!logLevel) throw new UserError(`--log-level must be one of ${LOG_LEVELS.join(", ")}, not "${flags.logLevel}".`);
  const { servers, expectsServers } = config.client;
  if (expectsServers && servers.length === 0 && !flags.dev) {
    if (expectsServers === "from Consul") throw new UserError(`${NO_DISCOVERY} ${WAYS_OUT}`);
    warnings.push(`No server is named, so this agent joins no cluster and schedules its own jobs. ${WAYS_OUT}`);
  }
  return {
    warnings,
    config: {
      ...config,
      logLevel,
      logJson: flags.logJson ?? config.logJson,
      name: flags.node ?? config.name,
      datacenter: flags.dc ?? config.datacenter,
      http: { ...config.http, ...(flags.bind && { address: flags.bind, isAddressGiven: true }) },
      client: { ...config.client, cgroupParent: flags.cgroupParent ?? config.client.cgroupParent },
    },
  };
}
