import type { Command, Option } from "commander";

/**
 * Rewrites flags as Nomad's users type them (`-var x=1`, `-detach=true`) for the parser. Flag values stay as they are,
 * and so do the words that a command passes on. Its own flags may stand anywhere before those.
 */
export function normalizeFlags(program: Command, words: readonly string[]): string[] {
  const normalized: string[] = [];
  // The parser would pass on all after the first argument, so these go after the flags.
  const held: string[] = [];
  let command = program;
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? "";
    if (word === "--") return [...normalized, ...held, ...words.slice(index)];
    const flag = /^--?([a-z][\w-]*)(?:=(.*))?$/is.exec(word);
    if (!flag) {
      const subcommand = command.commands.find((child) => child.name() === word);
      if (subcommand) command = subcommand;
      const isHeld = !subcommand && passesArgumentsOn(command);
      if (isHeld && held.length >= command.registeredArguments.length - 1)
        return [...normalized, ...held, ...words.slice(index)];
      (isHeld ? held : normalized).push(word);
      continue;
    }
    const [, name = "", value] = flag;
    const option = command.options.find((known) => known.long === `--${name}` || known.short === `-${name}`);
    const isBundle =
      !option &&
      [...word.slice(1)].every((letter) =>
        command.options.some((known) => known.short === `-${letter}` && known.isBoolean()),
      );
    normalized.push(...(isBundle ? [word] : spell(command, option, name, value)));
    if (option?.required && value === undefined) normalized.push(...words.slice(++index, index + 1));
  }
  return [...normalized, ...held];
}

function spell(command: Command, option: Option | undefined, name: string, value: string | undefined): string[] {
  const flag = option?.long ?? (name.length === 1 ? `-${name}` : `--${name}`);
  if (value === undefined) return [flag];
  if (option?.isBoolean() && value === "true") return [flag];
  if (option?.isBoolean() && value === "false") {
    return command.options.filter((known) => known.negate && known.name() === `no-${option.name()}`).map(longName);
  }
  return flag.startsWith("--") ? [`${flag}=${value}`] : [flag, value];
}

function longName(option: Option): string {
  return `--${option.name()}`;
}

function passesArgumentsOn(command: Command): boolean {
  // Commander has a setter for this, and no getter.
  return "_passThroughOptions" in command && command._passThroughOptions === true;
}
