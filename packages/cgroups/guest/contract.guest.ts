// ci: v2 v1 stacked
// full: hybrid split comount devcgroup1 devcgroup2 systemd systemd-hybrid systemd-v1 v2@6.12 v2@5.10 v1@5.10
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { test } from "node:test";
import { scratchDisk } from "@cgwarden/vm/guest";
import { runContract } from "../src/contract.ts";

const [major, minor] = readFileSync(`/sys/block/${basename(scratchDisk)}/dev`, "utf8")
  .split(":")
  .map(Number);

runContract(test, { kernel: "system", disk: { major, minor } });
