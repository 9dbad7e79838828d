import { Serial } from "@cgwarden/core/util";
import { UserError } from "../model/errors.ts";
import { formatBytes } from "../model/units.ts";
import type { MetaLayers, NodeMeta } from "../ports/node-meta.ts";
import type { Store } from "../ports/store.ts";
import { Listeners } from "../util/listeners.ts";

const STORE_KEY = "node-meta";
const MAX_BYTES = 256 * 1024;
const IDENTIFIER = /^[\p{ID_Start}_][\p{ID_Continue}-]*$/u;

export class DynamicMeta implements NodeMeta {
  /** The node's `Meta`. It changes in place, so every copy of the node has the latest. */
  readonly values: Record<string, string> = {};
  readonly changes = new Listeners<[]>();
  readonly #static: MetaLayers["Static"];
  readonly #store: Store;
  readonly #turns = new Serial();
  #dynamic: MetaLayers["Dynamic"] = {};

  constructor(fromSettings: MetaLayers["Static"], store: Store) {
    this.#static = fromSettings;
    this.#store = store;
    this.#adopt((store.get("meta", STORE_KEY) ?? {}) as MetaLayers["Dynamic"]);
  }

  read(): MetaLayers {
    return { Meta: { ...this.values }, Static: this.#static, Dynamic: this.#dynamic };
  }

  apply(changes: Readonly<Record<string, unknown>>): Promise<MetaLayers> {
    return this.#turns.run(async () => {
      check(changes);
      const merged = Object.entries({ ...this.#dynamic, ...changes });
      const value = Object.fromEntries(merged.filter(([key, set]) => set !== null || Object.hasOwn(this.#static, key)));
      if (Buffer.byteLength(JSON.stringify(value)) > MAX_BYTES) {
        throw new UserError(`The node's dynamic metadata would be over the limit of ${formatBytes(MAX_BYTES)}`);
      }
      await this.#store.write([{ table: "meta", key: STORE_KEY, value }]);
      this.#adopt(value);
      this.changes.notify();
      return this.read();
    });
  }

  #adopt(dynamic: MetaLayers["Dynamic"]): void {
    this.#dynamic = dynamic;
    for (const key of Object.keys(this.values)) delete this.values[key];
    for (const [key, value] of Object.entries({ ...this.#static, ...dynamic })) {
      if (value !== null) Object.defineProperty(this.values, key, { value, enumerable: true, configurable: true });
    }
  }
}

function check(changes: Readonly<Record<string, unknown>>): asserts changes is MetaLayers["Dynamic"] {
  if (Object.keys(changes).length === 0) throw new UserError("missing required Meta object");
  for (const [key, value] of Object.entries(changes)) {
    const name = JSON.stringify(key.slice(0, 200));
    if (!key.split(".").every((part) => IDENTIFIER.test(part))) {
      throw new UserError(`${name} is invalid; a metadata key is HCL identifiers joined by dots, such as rack.row`);
    }
    if (value !== null && typeof value !== "string") throw new UserError(`The value of ${name} must be text or null`);
  }
}
