// Makes the README's picture, from the recording of a throttled task: pnpm --filter @cgwarden/ui picture
import { join } from "node:path";
import { repoRoot } from "@cgwarden/vm/host";
import { startAgent } from "./agent.ts";
import { launchChromium } from "./chromium.ts";
import { replay } from "./recorded.ts";

const [agent, browser] = await Promise.all([startAgent(), launchChromium()]);
try {
  const page = await browser.newPage({ viewport: { width: 1160, height: 784 }, timezoneId: "UTC" });
  const { OneTimeToken } = await agent.call("acl/token/onetime", "PUT");
  await page.goto(`${agent.url}${await replay(page, "throttled")}#ott=${OneTimeToken.OneTimeSecretID}`);
  await page.locator("canvas").nth(3).waitFor();
  await page.screenshot({ path: join(repoRoot, "docs/ui.png") });
} finally {
  await Promise.all([browser.close(), agent.stop()]);
}
