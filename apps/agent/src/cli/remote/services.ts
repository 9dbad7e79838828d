import type { ServiceRegistration } from "../../model/service.ts";
import { joinHostPort } from "../../wire/data-address.ts";
import { CommandFailure } from "../shared/failure.ts";
import { printable } from "../shared/terminal.ts";
import { ApiClient } from "./api-client.ts";
import { printJson, printTable, say, shortId, type ViewOptions } from "./print.ts";
import type { ConnectionOptions } from "./settings.ts";

interface InNamespace {
  readonly Namespace: string;
  readonly Services: readonly { readonly ServiceName: string; readonly Tags: readonly string[] | null }[];
}

export async function listServices(options: ConnectionOptions & ViewOptions): Promise<void> {
  const namespaces = (await new ApiClient(options).get<InNamespace[] | null>("services")) ?? [];
  if (options.json) return printJson(namespaces);
  const rows = namespaces.flatMap(({ Namespace, Services }) =>
    Services.map(({ ServiceName, Tags }) => [ServiceName, Namespace, (Tags ?? []).toSorted().join(",")]),
  );
  printTable(["Service", "Namespace", "Tags"], rows.sort(), "No services");
}

export async function showService(name: string, options: ConnectionOptions & ViewOptions): Promise<void> {
  const instances = await new ApiClient(options).get<ServiceRegistration[] | null>(
    `service/${encodeURIComponent(name)}`,
  );
  if (!instances?.length) throw new CommandFailure(`No instance of the service "${printable(name)}" is registered.`);
  if (options.json) return printJson(instances);
  const rows = instances.map(({ ID, JobID, Address, Port, Tags, AllocID }) => [
    ...[JobID, Port ? joinHostPort(Address, Port) : Address, (Tags ?? []).join(","), shortId(AllocID, options)],
    ...(options.verbose ? [ID] : []),
  ]);
  printTable(["Job", "Address", "Tags", "Allocation", ...(options.verbose ? ["ID"] : [])], rows);
}

export async function deleteInstance(name: string, id: string, options: ConnectionOptions): Promise<void> {
  const reply = await new ApiClient(options).open(
    "DELETE",
    `service/${encodeURIComponent(name)}/${encodeURIComponent(id)}`,
  );
  reply.resume();
  say(`Deleted ${id}`);
}
