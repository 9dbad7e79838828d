import { FunctionError } from "@cgwarden/gotemplate";
import { consulOf } from "@cgwarden/jobspec/internal";
import { ConsulClient, ConsulError } from "../../../external/consul/client.ts";
import { groupOf } from "../../../model/placed-task.ts";
import type { FeatureContext } from "../../../ports/feature-context.ts";
import type { Query, Rendering } from "./source.ts";

/** What may follow the subject of an argument: `?ns=a&partition=b`, then `@datacenter`. */
export const PLACE = String.raw`(\?(?<options>[\w=&-]+))?(@(?<dc>[\w.-]+))?`;

const OPTIONS = ["ns", "partition", "peer", "sameness-group"];

export interface ConsulRead<Reply, T> {
  readonly name: string;
  /** Under `/v1`, not escaped. */
  readonly path: string;
  /** From `PLACE`. */
  readonly place: Partial<Record<"options" | "dc" | "near", string>>;
  readonly query?: Readonly<Record<string, string | undefined>>;
  /** The reply is `undefined` for a key that does not exist. */
  shape(reply: Reply | undefined): T | undefined;
}

/** A blocking query to Consul. All tasks have the same rights there. */
export function consulQuery<Reply, T>({ context, scope }: Rendering, read: ConsulRead<Reply, T>): Query<T> {
  const { name, path, place, shape } = read;
  const options = Object.fromEntries(new URLSearchParams(place.options));
  const unknown = Object.keys(options).find((key) => !OPTIONS.includes(key));
  if (unknown) throw new FunctionError(`the query parameter "${unknown}" is none of ${OPTIONS.join(", ")}`);
  const ns = consulOf(scope.task).Namespace || consulOf(groupOf(scope.allocation)).Namespace;
  const query = {
    ns: ns || context.config.consul.namespace,
    ...options,
    dc: place.dc,
    near: place.near,
    ...read.query,
  };
  return {
    name,
    sharedBy: JSON.stringify(query),
    source: "consul",
    async next(previous, signal) {
      const afterIndex = previous?.index ?? 0;
      const blocking = afterIndex ? { afterIndex, waitMs: context.config.client.template.blockQueryWaitMs } : undefined;
      const { value, index } = await ask<Reply>(context, path, { query, blocking, signal });
      // An index that goes back, as after a restore of Consul, starts the watch anew.
      return { value: shape(value), index: index < afterIndex ? 0 : Math.max(1, index) };
    },
  };
}

/** As in Nomad, a job does not have the rights of the agent's own token unless the config says so. */
export async function ask<Reply>(
  { config }: FeatureContext,
  path: string,
  request: Pick<Parameters<ConsulClient["call"]>[2], "query" | "blocking" | "signal">,
): Promise<{ value: Reply | undefined; index: number }> {
  const { useClientConsulToken } = config.client.template;
  const client = new ConsulClient(
    useClientConsulToken ? config.consul : { ...config.consul, token: process.env.CONSUL_HTTP_TOKEN },
  );
  const escaped = path.split("/").map(encodeURIComponent).join("/");
  try {
    return await client.call("GET", escaped, {
      ...request,
      purpose: `read ${path}`,
      mayBeAbsent: path.startsWith("kv/"),
    });
  } catch (error) {
    if (useClientConsulToken || !(error instanceof ConsulError) || error.status !== 403) throw error;
    const advice = "Templates use that token only with use_client_consul_token in the agent's client.template block";
    throw new ConsulError(`${error.message}. ${advice}`, error.status);
  }
}
