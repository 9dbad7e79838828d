import { Argument, type Command } from "commander";
import { withExamples } from "../shared/options.ts";

const ASK = "cgwarden __complete";

/** Each asks the program for candidates, so it never goes out of date, and falls back on file names. */
const SCRIPTS: Readonly<Record<string, string>> = {
  bash: `_cgwarden() { mapfile -t COMPREPLY < <(${ASK} -- "\${COMP_WORDS[@]:1:COMP_CWORD}"); }
complete -o default -F _cgwarden cgwarden`,
  zsh: `#compdef cgwarden
_cgwarden() {
  local -a found=(\${(f)"$(${ASK} -- "\${(@)words[2,CURRENT]}")"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _cgwarden cgwarden`,
  fish: `complete -c cgwarden -a '(set -l last (commandline -ct); ${ASK} -- (commandline -opc)[2..] "$last")'`,
};

export function addCompletionCommand(program: Command): void {
  const command = program
    .command("completion")
    .description("print a shell's completion script")
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .action((shell: string) => void process.stdout.write(`${SCRIPTS[shell]}\n`));
  withExamples(command, "source <(cgwarden completion bash)", "cgwarden completion fish | source");
  program
    .command("__complete", { hidden: true })
    .argument("[words...]")
    .action((words: string[]) => {
      for (const candidate of candidates(program, words)) process.stdout.write(`${candidate}\n`);
    });
}

/** The subcommands, flags or choices that the last of `words` could become. */
function candidates(program: Command, words: readonly string[]): string[] {
  const typed = words.at(-1) ?? "";
  const command = words
    .slice(0, -1)
    .reduce(
      (parent, word) => parent.commands.find((child) => [child.name(), ...child.aliases()].includes(word)) ?? parent,
      program,
    );
  const help = command.createHelp();
  const before = words.at(-2)?.replace(/^--?/, "--");
  const awaited = command.options.find((option) => option.required && option.long === before);
  if (awaited) return (awaited.argChoices ?? []).filter((choice) => choice.startsWith(typed));
  const flags = help.visibleOptions(command).flatMap(({ long }) => long ?? []);
  const names = typed.startsWith("-")
    ? flags.map((flag) => (/^-[^-]/.test(typed) ? flag.slice(1) : flag))
    : [
        ...help.visibleCommands(command).map((child) => child.name()),
        ...(command.registeredArguments[0]?.argChoices ?? []),
      ];
  return names.filter((name) => name.startsWith(typed));
}
