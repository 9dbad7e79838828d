import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { Store } from "../ports/store.ts";
import { openStore } from "./open-store.ts";

export function folder(): string {
  const directory = mkdtempSync(join(tmpdir(), "cgwarden store "));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return directory;
}

export function openIn(directory: string, warnings: string[] = []): Promise<Store> {
  return openStore(directory, { onLull() {}, warn: (message) => void warnings.push(message) });
}

export function edit(path: string, change: (bytes: Buffer) => void): void {
  const bytes = readFileSync(path);
  change(bytes);
  writeFileSync(path, bytes);
}
