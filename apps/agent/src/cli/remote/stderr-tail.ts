import { buffer } from "node:stream/consumers";
import { messageOf } from "../../model/errors.ts";
import type { AllocationStub } from "../../wire/allocation.ts";
import { printable } from "../shared/terminal.ts";
import type { ApiClient } from "./api-client.ts";
import { shortId } from "./print.ts";

const LINES = 10;
const BYTES = 2048;

/**
 * A task's last lines of stderr under a caption, or nothing if it wrote none. They may hold secrets, so they are read
 * as logs are, with the same permission, and no event has them.
 */
export async function stderrTail(api: ApiClient, allocation: AllocationStub, task: string): Promise<string> {
  if (!allocation.TaskStates?.[task]?.StartedAt) return "";
  const whose = printable(`${task} in ${shortId(allocation.ID)}`);
  const parameters = {
    namespace: allocation.Namespace,
    task,
    type: "stderr",
    plain: true,
    origin: "end",
    offset: BYTES,
  };
  try {
    const bytes = await buffer(await api.open("GET", `client/fs/logs/${allocation.ID}`, parameters));
    const text = `${bytes.length >= BYTES ? "..." : ""}${bytes.toString().trimEnd()}`;
    if (text === "") return "";
    const lines = text.split(/\r?\n/).slice(-LINES);
    return `The last stderr of ${whose}:\n${lines.map((line) => `  | ${printable(line.replaceAll("\t", "  "))}\n`).join("")}`;
  } catch (error) {
    // The failure that is being reported matters more.
    return `The stderr of ${whose} cannot be read: ${messageOf(error).split("\n")[0]}\n`;
  }
}
