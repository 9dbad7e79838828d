import { expect, test } from "vitest";
import { replay } from "./recorded.ts";
import { act, agent, checkAccess, follow, newTab, press, sees, signedIn } from "./rig.ts";

const MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";

test("markup in a job's name, a log and a file is shown as text", async () => {
  const name = "<b>a&b?#%@</b>";
  await agent.run(name, { script: `echo '${MARKUP}' | tee 'local/<i>.html'; exec sleep 600` });
  const page = await signedIn("/ui/jobs");
  const staysText = async (text: string) => {
    await sees(page, text);
    expect(await page.locator("img, b, i").count()).toBe(0);
  };
  await staysText(name);
  await follow(page, name);
  await page.reload();
  await page.getByRole("link", { name: /^[\da-f]{8}$/ }).click();
  await follow(page, "Logs");
  await staysText(MARKUP);
  await page.getByLabel("Search the log").fill("<b>");
  await page.locator("mark").waitFor();
  await staysText(MARKUP);
  await follow(page, "Files");
  await follow(page, "main/");
  await follow(page, "local/");
  await checkAccess(page);
  await follow(page, "<i>.html");
  await page.reload();
  await staysText(MARKUP);
});

test("a log is followed and searched from its start, and a terminal runs in the task", async () => {
  const script = "echo first needle; seq 100000; echo oops >&2; touch local/more; exec tail -f local/more";
  const page = await signedIn(`/ui/allocations/${await agent.run("chatty", { script })}?tab=terminal`);
  await press(page, "Connect");
  await page.locator(".xterm-rows").getByText(/[#$]/).waitFor();
  await page.keyboard.type("echo from $NOMAD_JOB_ID | tee -a local/more\n");
  await sees(page, "from chatty");
  await checkAccess(page);
  await page.keyboard.type("exit 3\n");
  await sees(page, "The command exited with status 3.");
  await page.keyboard.press("Shift+Tab");
  expect(await page.evaluate("document.activeElement.textContent")).toBe("Connect");

  await follow(page, "Logs");
  await sees(page, /100000\s+from chatty/);
  expect(await page.getByRole("log").innerText()).not.toContain("needle");
  const id = new URL(page.url()).pathname.split("/").at(-1) ?? "";
  await agent.command(["alloc", "exec", id, "/bin/sh", "-c", "echo later on >>local/more"]);
  await sees(page, "later on");
  await page.getByLabel("Search the log").fill("NEEDLE");
  await sees(page, /Searched .*: 1 matching line\./);
  expect(await page.getByRole("log").innerText()).toBe("first needle");
  await checkAccess(page);
  await page.getByLabel("Search the log").fill("");
  await page.getByLabel("Stream").selectOption("stderr");
  await page.reload();
  await sees(page, "oops");
});

test("a live task is charted, its restart is marked, and its allocation is replaced", async () => {
  const page = await signedIn(`/ui/allocations/${await agent.run("steady")}`);
  await page.getByRole("img", { name: /^Memory\. used: at most [1-9]/ }).waitFor();
  await act(page, "Restart");
  await sees(page, /Marked: restart at/);
  await follow(page, "Events");
  await sees(page, "Restart Signaled");
  await checkAccess(page);
  await act(page, "Replace");
  await follow(page, "its replacement");
  await sees(page, "0 restarts");
});

/** The share of a chart's columns of pixels that hold the colour, and how high it is drawn at most, from 0 to 1. */
const inked = (canvas: HTMLCanvasElement, name: string) => {
  const { width, height } = canvas;
  const colour = getComputedStyle(canvas)
    .getPropertyValue(name)
    .match(/\w\w/g)
    .map((hex) => Number.parseInt(hex, 16));
  const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
  const places = [...Array(width * height).keys()].filter(
    (at) => data[4 * at + 3] > 128 && colour.every((part, band) => Math.abs(part - data[4 * at + band]) < 8),
  );
  // The plot lies between 16 pixels from the top and 24 from the bottom.
  return {
    across: new Set(places.map((at) => at % width)).size / width,
    top: (height - 24 - Math.floor(places[0] / width)) / (height - 40),
  };
};

test("a real kernel's throttling is said and drawn", async () => {
  const page = await newTab();
  await signedIn(await replay(page, "throttled"), page);
  const said = Number(
    /^Held back by its CPU limit for (\d+)% of the last minute/.exec(await page.locator(".cause").innerText())?.[1],
  );
  expect(said).toBeGreaterThan(60);
  await sees(page, "limit 25%");
  const { across, top } = await page
    .getByRole("img", { name: /^Throttled/ })
    .locator("canvas")
    .evaluate(inked, "--line0");
  expect(across).toBeGreaterThan(0.6);
  expect(Math.abs(100 * top - said)).toBeLessThan(15);
  await checkAccess(page);
});

test("a real kernel's kill for memory is said, and marked where the line meets the limit", async () => {
  const page = await newTab();
  await signedIn(await replay(page, "killed"), page);
  await sees(page, /^Killed for lack of memory \d+ seconds? ago, at its limit of 32 MiB\.$/);
  await sees(page, /^Marked: OOM kill at .*, restart at .*, OOM kill at /);
  const canvas = page.getByRole("img", { name: /^Memory.*limit: at most 32 MiB/ }).locator("canvas");
  expect((await canvas.evaluate(inked, "--line0")).top).toBeGreaterThan(0.75);
  expect((await canvas.evaluate(inked, "--bad")).across).toBeGreaterThan(0);
  await checkAccess(page);
});
