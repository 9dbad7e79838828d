import { createInterface } from "node:readline/promises";
import { CommandFailure } from "../shared/failure.ts";
import { printable } from "../shared/terminal.ts";
import { warnIfGuessed } from "./find.ts";

/** Before `verb` is done to a job that only starts with what was typed: asks in a terminal, and warns elsewhere. */
export async function confirmGuess(verb: string, typed: string, id: string, yes: boolean = false): Promise<void> {
  if (typed === id) return;
  if (yes || !process.stdin.isTTY || !process.stderr.isTTY) return warnIfGuessed(typed, id);
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => prompt.once("close", () => resolve("")));
  const question = prompt.question(printable(`No job is named "${typed}". ${verb} "${id}"? [y/N] `)).catch(() => "");
  const answer = await Promise.race([question, closed]);
  prompt.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new CommandFailure("Nothing has been changed.");
}
