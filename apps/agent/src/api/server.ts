import type { AddressInfo } from "node:net";
import { hostname } from "node:os";
import { HostMeter } from "../access/host-stats.ts";
import { UsageMeter } from "../access/usage-meter.ts";
import { mhzPerCore } from "../model/local-node.ts";
import { isLoopback } from "../wire/addresses.ts";
import { joinHostPort } from "../wire/data-address.ts";
import { serveDataWhenWanted } from "./data-listener.ts";
import { Gate } from "./guard/gate.ts";
import { UnauthenticatedSockets } from "./guard/unauthenticated.ts";
import { API_LIMITS, type ApiLimits } from "./limits.ts";
import { type Listening, listen } from "./listen.ts";
import { OomCounter } from "./metrics/oom-counter.ts";
import type { ApiContext, ServedNode } from "./route.ts";

export interface Api {
  readonly url: string;
  readonly tokenFile: string;
  /** Ends every stream, blocked query and `alloc exec` command. */
  close(): Promise<void>;
}

/** Serves Nomad's HTTP API. It resolves once it listens. */
export async function startApi(context: ServedNode, limits: ApiLimits = API_LIMITS): Promise<Api> {
  const { config, node, log } = context;
  const addresses = config.http.address.split(" ");
  const listeners: Listening[] = [];
  const closeAll = (): Promise<unknown> => Promise.all(listeners.map(({ close }) => close()));
  try {
    for (const address of addresses)
      listeners.push(await listen(config.tls, limits, address, listeners[0]?.address.port ?? config.http.port));
    const [{ address: listening, certifies }] = listeners as [Listening];
    const open = listeners.find(({ address }) => !isLoopback(address.address))?.address.address;
    const names = new Set([hostname(), node.Name, ...addresses].map((name) => name.toLowerCase()));
    const hasName = (name: string): boolean => name !== "" && (names.has(name) || certifies(name));
    const gate = new Gate(context.stateDir, { loopbackOnly: !open, hasName }, context.dev && !config.acl.enabled);
    if (open && !config.tls.http)
      log.warn("the API is open to the network without TLS, so its token can be overheard", { address: open });

    const agent = equip(context, listening, gate);
    const serving = { agent, gate, unauthenticated: new UnauthenticatedSockets(limits.unauthenticated), limits };
    for (const { serve } of listeners) serve(serving);
    const stopServingData = serveDataWhenWanted(serving);
    return {
      url: `${config.tls.http ? "https" : "http"}://${joinHostPort(listening.address, listening.port)}`,
      tokenFile: gate.tokenFile,
      async close() {
        agent.ooms.close();
        await Promise.all([closeAll(), stopServingData()]);
      },
    };
  } catch (error) {
    await closeAll();
    throw error;
  }
}

function equip(context: ServedNode, listening: AddressInfo, { oneTimeTokens }: Gate): ApiContext {
  const coreMhz = mhzPerCore(context.node.resources);
  return {
    ...context,
    listening,
    oneTimeTokens,
    mhzPerCore: coreMhz,
    startedAtMs: Date.now(),
    usage: new UsageMeter(),
    host: new HostMeter(context.dataDir, coreMhz),
    ooms: new OomCounter(context.runner),
  };
}
