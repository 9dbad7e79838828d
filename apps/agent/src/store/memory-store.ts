import type { Store, Table } from "../ports/store.ts";

/** Keeps records as text, so that what comes back is what a disk would give. It stays usable after `close`. */
export function createMemoryStore(): Store {
  const tables = new Map<Table, Map<string, string>>();
  function rows(table: Table): Map<string, string> {
    const found = tables.get(table) ?? new Map<string, string>();
    tables.set(table, found);
    return found;
  }
  return {
    get(table, key) {
      const text = rows(table).get(key);
      return text === undefined ? undefined : JSON.parse(text);
    },
    values: (table) => [...rows(table).values()].map((text) => JSON.parse(text)),
    async write(changes) {
      const encoded = changes.map(({ value, ...place }) => ({
        ...place,
        text: JSON.stringify(value) as string | undefined,
      }));
      for (const { table, key, text } of encoded) {
        if (text === undefined) rows(table).delete(key);
        else rows(table).set(key, text);
      }
    },
    close: async () => {},
  };
}
