import { Command } from "commander";
import { expect, test } from "vitest";
import { normalizeFlags } from "./nomad-flags.ts";

const program = new Command().enablePositionalOptions();
program.command("run").option("--var <v>").option("--detach").option("-n <lines>");
program
  .command("exec")
  .option("-t, --tty")
  .option("--no-tty")
  .option("--task <name>")
  .option("-i")
  .arguments("<allocation> <command...>")
  .passThroughOptions();

test.each([
  ["run -var a=1 job.hcl -detach", "run --var a=1 job.hcl --detach"],
  ["run -var=a=1 --detach=true -n=5 -", "run --var=a=1 --detach -n 5 -"],
  ["run -detach=false -help", "run --help"],
  ["run -var -detach -- -file", "run --var -detach -- -file"],
  ["exec -t=false -task web 1234 ls -la -task", "exec --no-tty --task web 1234 ls -la -task"],
  ["exec 1234 -task web -it ls -t --help", "exec --task web -it 1234 ls -t --help"],
  ["exec 1234 -t -- -odd", "exec --tty 1234 -- -odd"],
])("`%s` is read as `%s`", (typed, expected) => {
  expect(normalizeFlags(program, typed.split(" "))).toEqual(expected.split(" "));
});
