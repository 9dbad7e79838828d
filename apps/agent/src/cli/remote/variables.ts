import type { Variable, VariableMetadata } from "../../model/variable.ts";
import { CommandFailure } from "../shared/failure.ts";
import { readItems } from "../shared/variable-items.ts";
import { ApiClient, ApiFailure, unlessAbsent } from "./api-client.ts";
import { localTime, printFacts, printHeading, printJson, printTable, say, type ViewOptions } from "./print.ts";
import type { ConnectionOptions } from "./settings.ts";

interface Options extends ConnectionOptions, ViewOptions {
  readonly item?: string;
  readonly force?: boolean;
  readonly checkIndex?: number;
}

export async function listVariables(prefix: string | undefined, options: Options): Promise<void> {
  const all = await new ApiClient(options).get<VariableMetadata[]>("vars", { prefix });
  if (options.json) return printJson(all);
  const rows = all.map(({ Namespace, Path, ModifyTime }) => [Namespace, Path, localTime(ModifyTime)]);
  printTable(["Namespace", "Path", "Updated"], rows, "No variables");
}

export async function getVariable(path: string, options: Options): Promise<void> {
  const variable = await unlessAbsent(new ApiClient(options).get<Variable>(routeOf(path)));
  if (!variable)
    throw new CommandFailure(`There is no variable ${JSON.stringify(path)}. \`cgwarden var list\` shows them.`);
  const { Namespace, Path, ModifyIndex, ModifyTime, Items } = variable;
  if (options.item !== undefined) {
    if (!Object.hasOwn(Items, options.item))
      throw new CommandFailure(`The variable ${Path} has no item ${JSON.stringify(options.item)}.`);
    if (options.json) return printJson(Items[options.item]);
    return void process.stdout.write(Items[options.item] ?? "");
  }
  if (options.json) return printJson(variable);
  printFacts(Object.entries({ Namespace, Path, Updated: localTime(ModifyTime), "Check index": ModifyIndex }));
  printHeading("Items");
  printTable(["Key", "Value"], Object.entries(Items).sort());
}

/** As with Nomad's command, one that exists is replaced only on request, since all its items go. */
export async function putVariable(path: string, items: readonly string[], options: Options): Promise<void> {
  const cas = options.checkIndex ?? (options.force ? undefined : 0);
  const body = { Items: await readItems(items) };
  const written = await checked(path, cas, new ApiClient(options).write<Variable>("PUT", routeOf(path), { cas }, body));
  if (options.json) printJson(written);
  else say(`Wrote ${written.Path}, at index ${written.ModifyIndex}`);
}

export async function purgeVariable(path: string, options: Options): Promise<void> {
  const cas = options.checkIndex;
  await checked(path, cas, new ApiClient(options).write("DELETE", routeOf(path), { cas }));
  if (options.json) printJson({ Path: path });
  else say(`Purged ${path}`);
}

export async function resetKey(options: Options): Promise<void> {
  await new ApiClient(options).write("PUT", "operator/keyring/reset");
  say(
    "The old key is forgotten. Restart the tasks that hold an identity, and back up the new key file once it is made.",
  );
}

function routeOf(path: string): string {
  return `var/${encodeURIComponent(path)}`;
}

/** The answer to a conflict holds the items, which are not for an error message. */
async function checked<T>(path: string, cas: number | undefined, write: Promise<T>): Promise<T> {
  try {
    return await write;
  } catch (error) {
    if (!(error instanceof ApiFailure && error.status === 409)) throw error;
    throw new CommandFailure(
      cas === 0
        ? `The variable ${path} exists, and has not been changed. --force replaces all its items.`
        : `The variable ${path} is not at index ${cas}, and has not been changed. \`cgwarden var get\` shows its index.`,
    );
  }
}
