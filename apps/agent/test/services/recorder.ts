import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Recorder {
  readonly address: string;
  /** The latest registration of each service, by its id. */
  readonly bodies: Map<string, unknown>;
  /** How often the services have been listed. */
  listings(): number;
  close(): void;
}

/** Stands before a Consul, as that does not give back all that a check was registered with. */
export async function recordRegistrations(consul: { readonly address: string }): Promise<Recorder> {
  const bodies = new Map<string, unknown>();
  let listings = 0;
  const server = createServer(async (incoming, reply) => {
    const [{ url = "", method }, body] = [incoming, await text(incoming)];
    if (url.startsWith("/v1/agent/service/register")) bodies.set(JSON.parse(body).ID, JSON.parse(body));
    if (url.startsWith("/v1/agent/services")) listings++;
    request(`http://${consul.address}${url}`, { method, agent: false })
      .on("response", (answer) => answer.pipe(reply.writeHead(answer.statusCode ?? 500, answer.headers)))
      .on("error", () => reply.destroy())
      .end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { address, bodies, listings: () => listings, close: () => server.close().closeAllConnections() };
}
