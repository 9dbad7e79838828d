import { constants } from "node:os";
import { UserError } from "./errors.ts";

/** Takes `HUP`, `hup` or `SIGHUP`. */
export function signalNamed(typed: string): NodeJS.Signals {
  const name = `SIG${typed.toUpperCase().replace(/^SIG/, "")}`;
  if (!Object.hasOwn(constants.signals, name)) throw new UserError(`unknown signal ${JSON.stringify(typed)}`);
  return name as NodeJS.Signals;
}
