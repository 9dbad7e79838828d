// full: v2 v1 v2@6.12 v1@6.12 v2@5.10 v1@5.10
// timeout: 900
import { test } from "node:test";
import { replay } from "./replay/replay.ts";

test("the fake answers 12,000 random operations as the kernel does", (context) => replay(context, 100, 12_000));
