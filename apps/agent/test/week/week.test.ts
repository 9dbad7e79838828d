import { afterAll, describe, inject, test } from "vitest";
import { OurMachine } from "./machines.ts";
import { weekOf } from "./week.ts";

describe("an operator's week, with our own CLI", () => {
  const cli = [process.execPath, inject("cli")];
  const machine = new OurMachine(cli);
  afterAll(() => machine.destroy());
  for (const [name, step] of weekOf(machine, cli, false)) test(name, step, 120_000);
});
