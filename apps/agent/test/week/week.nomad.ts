// nomad: 1.11.3
// timeout: 900
import { after, describe, test } from "node:test";
import { cli, nomadPath } from "@cgwarden/vm/host";
import { NomadMachine, OurMachine } from "./machines.ts";
import { weekOf } from "./week.ts";

describe("an operator's week", { concurrency: true }, () => {
  for (const [place, Machine] of Object.entries({ cgwarden: OurMachine, Nomad: NomadMachine })) {
    for (const isStock of [true, false]) {
      describe(`on ${place}, with ${isStock ? "the stock" : "our"} CLI`, { concurrency: 1 }, () => {
        const machine = new Machine();
        after(() => machine.destroy());
        for (const [name, step] of weekOf(machine, [isStock ? nomadPath("1.11.3") : cli], isStock)) test(name, step);
      });
    }
  }
});
