import shared from "@cgwarden/config/vitest";
import { mergeConfig } from "vitest/config";

export default mergeConfig(shared, { test: { globalSetup: "test/support/build-cli.ts" } });
