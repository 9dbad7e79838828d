// What must hold for every command, so that a new one cannot be left out.
import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { buildProgram } from "../../src/cli/program.ts";
import { setUp } from "../api/command-rig.ts";
import { WITH_ACTION } from "../batch/jobs.ts";
import { releaseFile } from "../releases/job-file.ts";
import { inTerminal } from "./terminal.ts";

function below(parent, path = []) {
  const children = parent.createHelp().visibleCommands(parent);
  return children
    .filter((child) => child.name() !== "help")
    .flatMap((command) => [
      { command, words: [...path, command.name()] },
      ...below(command, [...path, command.name()]),
    ]);
}
const TREE = below(buildProgram());
const LEAVES = TREE.filter(({ command }) => command.commands.length === 0);

function helpOf(command) {
  let help = "";
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help;
}

test("every command's help has an example", () => {
  expect(LEAVES.filter(({ command }) => !/Examples:\n +\S/.test(helpOf(command))).map(({ words }) => words)).toEqual(
    [],
  );
});

test("help puts a command's own flags before the connection flags", () => {
  const remote = LEAVES.filter(({ command }) => command.options.some(({ long }) => long === "--address"));
  expect(remote.length).toBeGreaterThan(50);
  for (const { command, words } of remote) {
    const flags = [...helpOf(command).matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm)].map(([, flag]) => flag);
    expect(flags.slice(flags.indexOf("--address")).join(" "), words.join(" ")).toBe(
      "--address --token --namespace --ca-cert --client-cert --client-key --tls-server-name --tls-skip-verify",
    );
  }
});

/** These do something, or pass on bytes. All others show something, and so need --json. */
const ACTS = `agent keeper completion version migrate validate stop scale revert promote restart eval fail pause resume
  gc ui health logs exec signal drain eligibility apply delete save reset-key`.split(/\s+/);
const LISTINGS = LEAVES.filter(({ command }) => !ACTS.includes(command.name()));

test("every listing has --json", () => {
  const without = LISTINGS.filter(({ command }) => !command.options.some(({ long }) => long === "--json"));
  expect(without.map(({ words }) => words.join(" "))).toEqual([]);
});

test("what an agent's listings print with --json is JSON", async () => {
  const { cgwarden, submit, json } = await setUp();
  await submit(WITH_ACTION.replace('job "web"', 'job "tool"'));
  await submit(releaseFile("one", { count: 1, group: "scaling { max = 3 }" }));
  await cgwarden("var", "put", "a", "b=c");
  const [{ ID: policy }] = await json("GET scaling/policies");
  const operands = { job: "web", allocation: "--job web", deployment: "--job web", service: "web", path: "a", policy };
  const notReads = /^(run|doctor|fingerprint|events|monitor|plan|dispatch|force|restore|put|purge)$/;
  for (const { command, words } of LISTINGS.filter(({ command }) => !notReads.test(command.name()))) {
    const [first] = command.registeredArguments;
    const operand =
      command.name() === "action" ? "--job tool" : { ...operands, name: "default", node: "--self" }[first?.name()];
    const isOptional = !first?.required && command.name() !== "action";
    for (const more of new Set([operand ?? "", ...(isOptional ? [""] : [])])) {
      const line = `${words.join(" ")} --json ${more}`.trim();
      const { code, stdout, stderr } = await cgwarden(...line.split(" "));
      expect([code, stderr], line).toEqual([0, ""]);
      expect(JSON.parse(stdout), line).toBeTypeOf("object");
    }
  }
}, 30_000);

test("completion offers every command and flag", () => {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  const program = buildProgram();
  function offers(...words) {
    write.mockClear();
    program.parse(["__complete", "--", ...words], { from: "user" });
    return write.mock.calls.map(([line]) => line.trim());
  }
  try {
    for (const { command, words } of TREE) {
      expect(offers(...words.slice(0, -1), "")).toContain(command.name());
      const flags = command.options.filter(({ hidden }) => !hidden).map(({ long }) => long);
      for (const name of [command.name(), ...command.aliases()])
        expect(offers(...words.slice(0, -1), name, "--")).toEqual(expect.arrayContaining(flags));
    }
  } finally {
    write.mockRestore();
  }
});

test("Tab completes commands, flags, choices and files in a real bash", async () => {
  const terminal = inTerminal("HISTFILE= INPUTRC=/dev/null PS1='ready ' bash --norc -i", 200);
  terminal.type("source <(cgwarden completion bash); echo loaded$?\n");
  await terminal.shows(/loaded0.*ready /s);
  for (const [typed, completed] of [
    ["cgwarden oper\tsn\trest\t--dry\t/dev/nul\t", "cgwarden operator snapshot restore --dry-run /dev/null "],
    ["cgwarden top -so\tmem\t", "cgwarden top -sort memory "],
    ["cgwarden compl\tz\t", "cgwarden completion zsh "],
  ]) {
    // Ctrl-A goes to the start, so that the line is printed and not run.
    terminal.type(`${typed}\x01printf '%s ' got\\: \n`);
    await terminal.shows(`got: ${completed}`);
  }
}, 60_000);

test("the manual names every command", () => {
  const manual = readFileSync(new URL("../../../../docs/commands.md", import.meta.url), "utf8");
  expect(LEAVES.map(({ words }) => words.join(" ")).filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});
