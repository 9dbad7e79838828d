import type { Command, Option } from "commander";

/**
 * Rewrites flags as Nomad's users type them (`-var x=1`, `-detach=true`) for the parser. Flag values, and the words
 * after the first argument of a command that passes them on, stay as they are.
 */
export function normalizeFlags(program: Command, words: readonly string[]): string[] {
  const normalized: string[] = [];
  let command = program;
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? "";
    if (word === "--") return [...normalized, ...words.slice(index)];
    const flag = /^--?([a-z][\w-]*)(?:=(.*))?$/is.exec(word);
    if (!flag) {
      const subcommand = command.commands.find((child) => child.name() === word);
      if (subcommand) command = subcommand;
      else if (passesArgumentsOn(command)) return [...normalized, ...words.slice(index)];
      normalized.push(word);
      continue;
    }
    const [, name = "", value] = flag;
    const option = command.options.find((known) => known.long === `--${name}` || known.short === `-${name}`);
    normalized.push(...spell(command, option, name, value));
    if (option?.required && value === undefined) normalized.push(...words.slice(++index, index + 1));
  }
  return normalized;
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
