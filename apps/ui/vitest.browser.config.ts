import shared from "@cgwarden/config/vitest";
import { defineConfig } from "vitest/config";

export default defineConfig({
  ...shared,
  test: { ...shared.test, include: ["test/*.browser.ts"], testTimeout: 90_000, expect: { poll: { timeout: 30_000 } } },
});
