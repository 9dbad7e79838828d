import type { RunnerStore } from "../ports/node-runner.ts";
import type { Store } from "../ports/store.ts";

export function runnerStore(store: Store): RunnerStore {
  return {
    load: (key) => store.get("runner", key),
    save: (key, value) => store.write([{ table: "runner", key, value }]),
    remove: (key) => store.write([{ table: "runner", key, value: undefined }]),
  };
}
