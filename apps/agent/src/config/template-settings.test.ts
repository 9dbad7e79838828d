import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadAgentConfig } from "./index.ts";
import { defaultTemplateConfig } from "./template-settings.ts";

async function load(text) {
  const folder = mkdtempSync(join(tmpdir(), "template config "));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "agent.hcl"), text);
  const { config, warnings } = await loadAgentConfig([folder], { env: {} });
  return [config.client.template, warnings];
}

test("the manual's block gives the defaults", async () => {
  const manual = readFileSync(join(import.meta.dirname, "../../../../docs/templates.md"), "utf8");
  expect(await load(/^client \{.*?^\}/ms.exec(manual)[0])).toEqual([defaultTemplateConfig, []]);
});

test("each setting is taken, and the rest stay", async () => {
  const [config] = await load(`client { template {
    function_denylist = []
    disable_file_sandbox = true
    wait { min = "0s" }
    wait_bounds { max = "1m" }
    vault_retry { attempts = 3 }
  } }`);
  expect(config).toMatchObject({
    functionDenylist: [],
    disableSandbox: true,
    wait: { minMs: 0, maxMs: 240_000 },
    waitBounds: { minMs: 0, maxMs: 60_000 },
    retry: { vault: { attempts: 3, backoffMs: 250 }, consul: { attempts: 0 } },
  });
});
