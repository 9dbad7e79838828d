import { join } from "node:path";
import { Engine } from "../engine/engine.ts";
import { RUN_LABEL } from "../spec/names.ts";
import { listContainers, removeContainer } from "./inspect.ts";
import { RunFile } from "./run-file.ts";

/** For a node that will never start again: removes each container that its state folder names, and returns how many. */
export async function removeRecorded(stateDir: string): Promise<number> {
  let removed = 0;
  for (const name of ["docker", "podman"] as const) {
    const engine = new Engine(name, { tls: {} });
    for (const file of RunFile.all(join(stateDir, name))) {
      for (const { Id } of await listContainers(engine, { [RUN_LABEL]: file.id })) {
        await removeContainer(engine, Id);
        removed++;
      }
      file.remove();
    }
  }
  return removed;
}
