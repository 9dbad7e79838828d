import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { main } from "../../src/cli/main.ts";
import { startTestAgent } from "./harness.ts";

/** Runs commands in this process, against an agent whose token they have to find. */
export async function setUp() {
  const agent = await startTestAgent();
  for (const [name, value] of Object.entries({ NOMAD_ADDR: agent.url, NOMAD_TOKEN: "", NOMAD_NAMESPACE: "" }))
    vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  async function cgwarden(...words) {
    const printed = { stdout: "", stderr: "" };
    const spies = Object.keys(printed).flatMap((name) => [
      vi.spyOn(process[name], "write").mockImplementation((text) => {
        printed[name] += text;
        return true;
      }),
      vi.spyOn(process[name], "on").mockReturnThis(),
    ]);
    await main(words);
    for (const spy of spies) spy.mockRestore();
    const code = process.exitCode ?? 0;
    process.exitCode = 0;
    return { code, ...printed };
  }
  const submit = (text, verb = "run") => {
    const path = join(agent.context.dataDir, "job.nomad.hcl");
    writeFileSync(path, text);
    return cgwarden("job", verb, path);
  };
  return { ...agent, cgwarden, submit };
}
