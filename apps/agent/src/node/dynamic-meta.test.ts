import { expect, test } from "vitest";
import { createMemoryStore } from "../store/memory-store.ts";
import { DynamicMeta } from "./dynamic-meta.ts";

test("changes outlast a restart, and an unset key of the settings stays hidden", async () => {
  const store = createMemoryStore();
  const meta = new DynamicMeta({ rack: "r1", row: "a" }, store);
  await Promise.all([meta.apply({ rack: null, "disk.kind": "ssd", gone: "x" }), meta.apply({ gone: null })]);
  expect(meta.values).toEqual({ row: "a", "disk.kind": "ssd" });
  expect(new DynamicMeta({ rack: "r1", row: "b" }, store).read()).toEqual({
    Meta: { row: "b", "disk.kind": "ssd" },
    Static: { rack: "r1", row: "b" },
    Dynamic: { rack: null, "disk.kind": "ssd" },
  });
});

test.each([{}, { "a..b": "x" }, { "a b": "x" }, { a: 1 }, { a: "x".repeat(300_000) }])(
  "bad change %# is refused, and changes nothing",
  async (changes) => {
    const meta = new DynamicMeta({}, createMemoryStore());
    await expect(meta.apply(changes)).rejects.toMatchObject({ name: "UserError" });
    expect(meta.values).toEqual({});
  },
);
