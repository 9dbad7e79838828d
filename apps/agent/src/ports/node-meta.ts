/** In Nomad's shape. In `Dynamic`, `null` hides a key of the settings. */
export interface MetaLayers {
  readonly Meta: Readonly<Record<string, string>>;
  readonly Static: Readonly<Record<string, string>>;
  readonly Dynamic: Readonly<Record<string, string | null>>;
}

/** The node's metadata: that of its settings, under what operators have set since. */
export interface NodeMeta {
  read(): MetaLayers;
  /** `null` unsets a key. It resolves once the change is durable, and a bad one rejects with a `UserError`. */
  apply(changes: Readonly<Record<string, unknown>>): Promise<MetaLayers>;
}
