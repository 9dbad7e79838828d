import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const pending = new Set<() => void>();

process.on("exit", () => {
  for (const action of [...pending].reverse()) action();
});

/** Runs `action` when the scope ends, or when the process exits first. */
export function atExit(action: () => void): Disposable {
  pending.add(action);
  return {
    [Symbol.dispose]: () => {
      if (pending.delete(action)) action();
    },
  };
}

export function scratchFolder(): Disposable & { readonly path: string } {
  const path = mkdtempSync(join(tmpdir(), "cgwarden-vm-"));
  // Tests run programs from here as other users.
  chmodSync(path, 0o755);
  return { path, ...atExit(() => rmSync(path, { recursive: true, force: true })) };
}
