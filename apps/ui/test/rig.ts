import axe from "axe-core";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { startAgent } from "./agent.ts";
import { launchChromium } from "./chromium.ts";

export let agent: Awaited<ReturnType<typeof startAgent>>;
let browser: Browser;

beforeAll(async () => {
  [agent, browser] = await Promise.all([startAgent(), launchChromium()]);
});
afterAll(() => Promise.all([browser?.close(), agent?.stop()]));

/** A new tab. Its test fails if the page throws, breaks its own policy, or asks anything of another host. */
export async function newTab(): Promise<Page> {
  const page = await browser.newPage({ baseURL: agent.url, viewport: { width: 1200, height: 800 } });
  page.setDefaultTimeout(20_000);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(`${error.stack}`));
  page.on(
    "console",
    (message) => /Content Security Policy|Trusted/i.test(message.text()) && faults.push(message.text()),
  );
  page.on("request", (request) => {
    if (!request.url().startsWith(agent.url) || request.url().includes(agent.token)) faults.push(request.url());
  });
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") console.log(page.url(), await page.locator("body").innerText());
    await page.close();
    expect(faults).toEqual([]);
  });
  return page;
}

export async function signedIn(path: string, page?: Page): Promise<Page> {
  const tab = page ?? (await newTab());
  const { OneTimeToken } = await agent.call("acl/token/onetime", "PUT");
  await tab.goto(`${path}#ott=${OneTimeToken.OneTimeSecretID}`);
  return tab;
}

export const sees = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();

export const follow = (page: Page, name: string) => page.getByRole("link", { name, exact: true }).first().click();

export const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).last().click();

/** Presses a button, fills the dialog's fields, and confirms. */
export async function act(page: Page, name: string, fields: Record<string, string> = {}) {
  await press(page, name);
  const dialog = page.getByRole("dialog");
  for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label, { exact: true }).fill(value);
  await dialog.getByRole("button", { name, exact: true }).click();
  await dialog.waitFor({ state: "detached" });
}

/** Holds the view to axe's rules: wide and light, then at a phone's width and dark, where it must also fit. */
export async function checkAccess(page: Page) {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  for (const [width, colorScheme] of [
    [360, "dark"],
    [1200, "light"],
  ] as const) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate<axe.AxeResults>(
      "axe.run({ preload: false, resultTypes: ['violations'] })",
    );
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html} ${nodes[0]?.failureSummary}`)).toEqual([]);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(width);
    const folder = process.env.CGWARDEN_SCREENSHOTS;
    if (folder)
      await page.screenshot({
        path: `${folder}/${(await page.title()).replace(/\W+/g, "-")}${Date.now()}-${colorScheme}.png`,
      });
  }
}
