import { Serial } from "@cgwarden/core/util";
import * as v from "valibot";
import { UserError } from "../../../model/errors.ts";
import type { Variable, VariableItems, VariableMetadata, VariableRef } from "../../../model/variable.ts";
import type { Store } from "../../../ports/store.ts";
import type { Variables, Written } from "../../../ports/variables.ts";
import type { Blocking, Indexed } from "../../../ports/workloads.ts";
import type { NodeClock } from "../../../util/steady-clock.ts";
import { Watchers } from "../watchers.ts";
import type { Keyring } from "./keyring.ts";
import { checkVariable } from "./rules.ts";

const storedSchema = v.object({
  metadata: v.object({
    ...{ Namespace: v.string(), Path: v.string() },
    ...{ CreateIndex: v.number(), CreateTime: v.number(), ModifyIndex: v.number(), ModifyTime: v.number() },
  }),
  sealedItems: v.string(),
});
type Stored = v.InferOutput<typeof storedSchema>;

const INDEX_KEY = "variables-index";
const NEVER_WRITTEN = { CreateIndex: 0, CreateTime: 0, ModifyIndex: 0, ModifyTime: 0 } as const;

/** Variables in the store. Only their items are encrypted, so they can be listed and purged without the key. */
export class LocalVariables implements Variables {
  readonly #store: Store;
  readonly #keyring: Keyring;
  readonly #clock: NodeClock;
  readonly #readers: Watchers;
  readonly #listers: Watchers;
  readonly #writes = new Serial();
  #loaded: Map<string, VariableMetadata> | undefined;
  #index: number;

  constructor(store: Store, keyring: Keyring, clock: NodeClock) {
    this.#store = store;
    this.#keyring = keyring;
    this.#clock = clock;
    this.#readers = new Watchers(clock);
    this.#listers = new Watchers(clock);
    this.#index = Number(store.get("meta", INDEX_KEY) ?? 1);
  }

  async read(ref: VariableRef, blocking: Blocking): Promise<Indexed<Variable | undefined>> {
    const key = keyOf(ref);
    await this.#readers.wait(key, this.#all.get(key)?.ModifyIndex ?? this.#index, blocking);
    const index = this.#index;
    const value = await this.#open(key);
    return { value, index: value?.ModifyIndex ?? index };
  }

  async list(namespace: string, prefix: string, blocking: Blocking): Promise<Indexed<VariableMetadata[]>> {
    await this.#listers.wait(keyOf({ Namespace: namespace, Path: prefix }), this.#index, blocking);
    const value = [...this.#all.values()]
      .filter(({ Namespace, Path }) => (namespace === "*" || Namespace === namespace) && Path.startsWith(prefix))
      .sort((one, other) => (keyOf(one) < keyOf(other) ? -1 : 1));
    return { value, index: this.#index };
  }

  async put(ref: VariableRef, Items: VariableItems, checkIndex?: number): Promise<Written> {
    checkVariable(ref, Items);
    return this.#unlessChanged(ref, checkIndex, async () => {
      const key = keyOf(ref);
      const sealedItems = await this.#keyring.seal(key, JSON.stringify(Items));
      const ModifyIndex = this.#index + 1;
      const ModifyTime = Math.floor(this.#clock.wallTime(this.#clock.now())) * 1e6;
      const { CreateIndex = ModifyIndex, CreateTime = ModifyTime } = this.#all.get(key) ?? {};
      const metadata = { Namespace: ref.Namespace, Path: ref.Path, CreateIndex, CreateTime, ModifyIndex, ModifyTime };
      await this.#commit([[ref, { metadata, sealedItems }]]);
      return { ...metadata, Items };
    });
  }

  delete(ref: VariableRef, checkIndex?: number): Promise<Written> {
    return this.#unlessChanged(ref, checkIndex, async () => {
      if (this.#all.has(keyOf(ref))) await this.#commit([[ref, undefined]]);
      return undefined;
    });
  }

  backup(): unknown {
    return this.#store.values("variables");
  }

  async prepareRestore(saved: unknown): Promise<() => Promise<void>> {
    const parsed = v.safeParse(v.array(storedSchema), saved);
    if (!parsed.success) throw new UserError("The backup's variables are damaged");
    const records = new Map(parsed.output.map((one) => [keyOf(one.metadata), one]));
    await this.#keyring.requireOpens(new Map([...records].map(([key, { sealedItems }]) => [key, sealedItems])));
    return () =>
      this.#writes.run(async () => {
        if (records.size > 0) await this.#keyring.adopt();
        const ModifyIndex =
          parsed.output.reduce((most, one) => Math.max(most, one.metadata.ModifyIndex), this.#index) + 1;
        const gone = [...this.#all].filter(([key]) => !records.has(key)).map(([, ref]) => [ref, undefined] as const);
        const kept = parsed.output.map(
          (one) => [one.metadata, { ...one, metadata: { ...one.metadata, ModifyIndex } }] as const,
        );
        await this.#commit([...gone, ...kept], ModifyIndex);
      });
  }

  /** Runs `step` while there is no variable, or refuses. */
  whileEmpty(step: () => Promise<void>): Promise<void> {
    return this.#writes.run(() => {
      if (this.#all.size === 0) return step();
      throw new UserError(`${this.#all.size} variable(s) are encrypted with this key. Purge them first`);
    });
  }

  get #all(): Map<string, VariableMetadata> {
    this.#loaded ??= new Map(
      (this.#store.values("variables") as Stored[]).map(({ metadata }) => [keyOf(metadata), metadata]),
    );
    return this.#loaded;
  }

  async #open(key: string): Promise<Variable | undefined> {
    const stored = this.#store.get("variables", key) as Stored | undefined;
    return stored && { ...stored.metadata, Items: JSON.parse(await this.#keyring.unseal(key, stored.sealedItems)) };
  }

  #unlessChanged(
    ref: VariableRef,
    checkIndex: number | undefined,
    write: () => Promise<Variable | undefined>,
  ): Promise<Written> {
    return this.#writes.run(async () => {
      const index = this.#all.get(keyOf(ref))?.ModifyIndex ?? 0;
      if (checkIndex === undefined || checkIndex === index) return { variable: await write(), index: this.#index };
      return { conflict: (await this.#open(keyOf(ref))) ?? { ...ref, ...NEVER_WRITTEN }, index };
    });
  }

  async #commit(
    changes: readonly (readonly [VariableRef, Stored | undefined])[],
    index = this.#index + 1,
  ): Promise<void> {
    await this.#store.write([
      ...changes.map(([ref, value]) => ({ table: "variables" as const, key: keyOf(ref), value })),
      { table: "meta", key: INDEX_KEY, value: index },
    ]);
    this.#index = index;
    for (const [ref, value] of changes) {
      if (value) this.#all.set(keyOf(ref), value.metadata);
      else this.#all.delete(keyOf(ref));
      this.#readers.wake(keyOf(ref));
      for (let length = 0; length <= ref.Path.length; length++) {
        const Path = ref.Path.slice(0, length);
        for (const Namespace of [ref.Namespace, "*"]) this.#listers.wake(keyOf({ Namespace, Path }));
      }
    }
  }
}

/** Neither part can hold a space. */
function keyOf({ Namespace, Path }: VariableRef): string {
  return `${Namespace} ${Path}`;
}
