// nomad: 1.11.3
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { nomadPath, run } from "@cgwarden/vm/host";
import { ClientNode, jobFile } from "../cluster/client-node.ts";
import { Servers } from "../cluster/servers.ts";

test("nomad ui -authenticate leads to the page, with a token that is exchanged once", async (context) => {
  const node = new ClientNode(new Servers("1.11.3"), "alone", { isAlone: true });
  context.after(() => node.destroy());
  await (await node.start()).waitForOutput(/agent ready/);
  const token = readFileSync(join(node.folder, "data/client/api.token"), "utf8").trim();
  const env = { NOMAD_ADDR: node.http, NOMAD_TOKEN: token };
  const input = jobFile("once", { type: "batch", script: "true" });
  const nomad = async (...args: string[]): Promise<string> => {
    const { code, output } = await run([nomadPath("1.11.3"), ...args], { env, input });
    assert.equal(code, 0, output);
    return output;
  };
  await nomad("job", "run", "-");

  for (const [args, path] of [
    [[], "/ui/"],
    [["on"], "/ui/jobs/once"],
  ] as const) {
    const printed = await nomad("ui", "-authenticate", "-show-url", ...args);
    const page = await fetch(/http\S+/.exec(printed)?.[0] ?? printed);
    const { pathname, searchParams } = new URL(page.url);
    assert.equal(pathname, path);
    assert.match(await page.text(), /<title>cgwarden/);
    const body = JSON.stringify({ OneTimeSecretID: searchParams.get("ott") });
    const exchange = () => fetch(`${env.NOMAD_ADDR}/v1/acl/token/onetime/exchange`, { method: "PUT", body });
    assert.deepEqual(await (await exchange()).json(), { Token: { SecretID: token, Type: "management" } });
    assert.equal((await exchange()).status, 403);
  }
});
