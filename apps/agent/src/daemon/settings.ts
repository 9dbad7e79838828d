import { resolve } from "node:path";
import type { CgroupOptions } from "../config/agent-config.ts";
import { type AgentConfig, loadAgentConfig } from "../config/index.ts";
import { UserError } from "../model/errors.ts";
import { joinsServers } from "../node/control-planes.ts";
import { LOG_LEVELS } from "../util/log.ts";

const WAYS_OUT =
  'To join, list them, as in client { servers = ["10.0.0.1"] }, or add a consul block. To run alone, add server { enabled = true }.';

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
  const { servers } = config.client;
  const { useLocalCatalog } = config.consul;
  if (useLocalCatalog && servers.length > 0)
    throw new UserError("consul.use_local_catalog is for an agent on its own. Remove it, or client.servers.");
  const expectsServers = flags.dev || useLocalCatalog ? undefined : config.client.expectsServers;
  if (expectsServers === "from somewhere" && servers.length === 0)
    warnings.push(`No server is named, so this agent joins no cluster and schedules its own jobs. ${WAYS_OUT}`);
  const flagged: AgentConfig = {
    ...config,
    logLevel,
    logJson: flags.logJson ?? config.logJson,
    name: flags.node ?? config.name,
    datacenter: flags.dc ?? config.datacenter,
    http: { ...config.http, ...(flags.bind && { address: flags.bind, isAddressGiven: true }) },
    client: { ...config.client, expectsServers, cgroupParent: flags.cgroupParent ?? config.client.cgroupParent },
  };
  if (flagged.client.variableGrants && joinsServers(flagged))
    throw new UserError(
      "client.variable_grants is for an agent on its own. Under servers, give the job an ACL policy.",
    );
  return { warnings, config: flagged };
}
