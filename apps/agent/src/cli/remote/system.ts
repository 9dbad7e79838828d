import { ApiClient } from "./api-client.ts";
import { say } from "./print.ts";
import type { ConnectionOptions } from "./settings.ts";

export async function collectGarbage(options: ConnectionOptions): Promise<void> {
  await new ApiClient(options).write("PUT", "system/gc");
  say("Jobs and allocations that had ended are removed, with their files and logs.");
}
