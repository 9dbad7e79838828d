import { UserError } from "../../model/errors.ts";

/** The values of a repeated flag, each `key=value`. */
export function readPairs(flag: string, pairs: readonly string[] = []): Record<string, string> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const equals = pair.indexOf("=");
      if (equals <= 0) throw new UserError(`${flag} takes key=value, not ${JSON.stringify(pair)}.`);
      return [pair.slice(0, equals), pair.slice(equals + 1)];
    }),
  );
}
