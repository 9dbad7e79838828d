import { existsSync } from "node:fs";
import { AccessError } from "../../model/access-error.ts";
import { tasksOf } from "../../wire/tasks.ts";
import { type Route, Streamed } from "../route.ts";
import { findRunning } from "./lookup.ts";

/** By which the node of an allocation's successor fetches its data. */
export const snapshotRoute: Route = {
  method: "GET",
  path: "client/allocation/:id/snapshot",
  audience: "successors",
  async handle(call) {
    const { directory, allocation } = findRunning(call);
    if (!existsSync(directory)) throw new AccessError(404, "The allocation never had a folder");
    const { packData } = await import("../../allocdir/archive.ts");
    const tasks = tasksOf(allocation).map(({ Name }) => Name);
    return new Streamed("application/x-tar", async (output) => {
      for await (const chunk of packData(directory, tasks)) {
        if (output.signal.aborted) return;
        await output.write(chunk);
      }
    });
  },
};
