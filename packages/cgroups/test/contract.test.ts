import { createFakeKernel } from "@cgwarden/fake-fs";
import { describe, test } from "vitest";
import { runContract } from "../src/contract.ts";

describe.each(["v2", "hybrid"])("the backend that is chosen on %s", (layout) => {
  runContract(test, { kernel: () => createFakeKernel({ layout }) });
});
