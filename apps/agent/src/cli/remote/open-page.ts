import { spawn } from "node:child_process";
import { once } from "node:events";
import { CommandFailure } from "../shared/failure.ts";
import { ApiClient } from "./api-client.ts";
import { findAllocation, findJob } from "./find.ts";
import type { ConnectionOptions } from "./settings.ts";

export async function openPage(
  id: string | undefined,
  options: ConnectionOptions & { showUrl?: boolean },
): Promise<void> {
  const api = new ApiClient(options);
  const { config } = await api.get<{ config: { UI?: { Enabled: boolean } } }>("agent/self");
  if (!config.UI?.Enabled)
    throw new CommandFailure(
      "The agent's web page is turned off. Set ui { enabled = true } in its config, and restart it.",
    );
  const url = new URL(`../ui/${id ? await viewOf(api, id) : ""}`, api.url(""));
  const { OneTimeToken } = await api.write<{ OneTimeToken: { OneTimeSecretID: string } }>("PUT", "acl/token/onetime");
  // A fragment is never sent, so no proxy can log it.
  const signedIn = `${url}#ott=${OneTimeToken.OneTimeSecretID}`;
  if (options.showUrl) return void process.stdout.write(`${signedIn}\n`);
  const opened = await openInBrowser(signedIn);
  process.stdout.write(
    opened ? `Opening ${url}\n` : `No browser could be opened. Within a minute, go to:\n${signedIn}\n`,
  );
}

async function viewOf(api: ApiClient, prefix: string): Promise<string> {
  const mayBeAllocation =
    /^[\da-f][\da-f-]+$/.test(prefix) && (await api.get<object[]>("jobs", { prefix })).length === 0;
  if (mayBeAllocation) return `allocations/${(await findAllocation(api, prefix, {})).ID}`;
  const { id, scope } = await findJob(api, prefix);
  return `jobs/${encodeURIComponent(id)}@${encodeURIComponent(scope.namespace)}`;
}

/** An opener may last as long as the browser does, so one that has not failed in a moment has worked. */
async function openInBrowser(url: string): Promise<boolean> {
  const opener = spawn(process.env.BROWSER || "xdg-open", [url], { stdio: "ignore", detached: true });
  try {
    return (await once(opener, "exit", { signal: AbortSignal.timeout(2000) }))[0] === 0;
  } catch {
    opener.unref();
    return opener.pid !== undefined;
  }
}
