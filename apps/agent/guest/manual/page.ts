// Follows a page of the manual as a reader would, on a machine that has cgwarden and its units.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { cli, run, sh, tempDir } from "@cgwarden/vm/guest";

export const AGENT_FOLDER = join(cli, "../..");
export const home = tempDir();

export function addProgram(name: string, script: string): void {
  writeFileSync(`/usr/local/bin/${name}`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

export async function installAgent(): Promise<void> {
  cpSync(join(AGENT_FOLDER, "systemd"), "/etc/systemd/system", { recursive: true });
  mkdirSync("/etc/cgwarden.d", { recursive: true });
  addProgram("cgwarden", `NODE_COMPILE_CACHE=/tmp/compile-cache exec ${process.execPath} ${cli} "$@"`);
  addProgram("sudo", 'exec "$@"');
  process.env.PATH = `/usr/local/bin:${process.env.PATH}`;
  // A unit inherits none of these, and would look at the usual addresses.
  const names = ["DOCKER_HOST", "CONTAINER_HOST", "CONSUL_HTTP_ADDR", "VAULT_ADDR", "CNI_PATH"];
  await sh(`systemctl daemon-reload; systemctl import-environment ${names.join(" ")}`);
}

interface Block {
  readonly heading: string;
  readonly language: string;
  readonly text: string;
}

export class Page {
  readonly #left: Block[] = [];

  constructor(name: string) {
    const markdown = readFileSync(join(AGENT_FOLDER, "../../docs", name), "utf8");
    let heading = "";
    for (const [, title, language, text] of markdown.matchAll(/^## (.*)$|^```(\w*)\n([\s\S]*?)^```$/gm)) {
      if (title) heading = title;
      else this.#left.push({ heading, language, text });
    }
  }

  /**
   * Takes the section's next `count` blocks. It saves `hcl` under the name in its first line, runs `sh`, and looks for
   * each line of an `output` in what was printed, which it returns.
   */
  async follow(heading: string, { env = {}, count = Number.POSITIVE_INFINITY } = {}): Promise<string> {
    const blocks = this.#left.filter((block) => block.heading === heading).slice(0, count);
    assert.notDeepEqual(blocks, [], `nothing is left under "${heading}"`);
    for (const block of blocks) this.#left.splice(this.#left.indexOf(block), 1);
    let printed = "";
    for (const { language, text } of blocks) {
      if (language === "hcl") writeFileSync(resolve(home, text.slice(2, text.indexOf("\n"))), text);
      else if (language === "sh") printed += await shell(text, env);
      else for (const line of text.trim().split("\n")) assert.ok(printed.includes(line), `no "${line}" in\n${printed}`);
    }
    return printed;
  }

  assertFinished(): void {
    assert.deepEqual(this.#left, []);
  }
}

async function shell(script: string, env: Record<string, string>): Promise<string> {
  const { code, output } = await run(["bash", "-eo", "pipefail", "-c", script], { cwd: home, env, timeoutMs: 300_000 });
  if (code !== 0) assert.fail(`${script}\n${output}\n${await sh("journalctl --no-pager -n 20 -u cgwarden -u nomad")}`);
  return output;
}
