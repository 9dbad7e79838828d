import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "@cgwarden/vm/host";
import { expect, onTestFinished, test } from "vitest";
import { startAgent } from "./agent.ts";
import { act, agent, checkAccess, follow, newTab, press, sees, signedIn } from "./rig.ts";

test("a wrong token is refused, and the right one signs in by keyboard, until it is signed out", async () => {
  const page = await newTab();
  await page.goto("/");
  await page.getByLabel("Token").fill("not-the-token");
  await page.keyboard.press("Enter");
  await sees(page, "That token is wrong.");
  await checkAccess(page);
  await page.getByLabel("Token").fill(` ${agent.token} `);
  await page.keyboard.press("Enter");
  await sees(page, "No jobs yet.");
  await page.reload();
  await sees(page, "No jobs yet.");
  for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await sees(page, "NUMA node");
  expect(page.url()).toBe(`${agent.url}/ui/node`);
  expect(await page.context().cookies()).toEqual([]);
  await press(page, "Sign out");
  await sees(page, "Sign in to cgwarden");
  expect(await page.evaluate("sessionStorage.length + localStorage.length")).toBe(0);
  expect(agent.log()).not.toContain(agent.token);
});

test("a one-time token, as the stock CLI sends it, works once and leaves the address", async () => {
  const { OneTimeSecretID } = (await agent.call("acl/token/onetime", "PUT")).OneTimeToken;
  const [first, second] = [await newTab(), await newTab()];
  await first.goto(`/?ott=${OneTimeSecretID}`);
  await sees(first, "No jobs yet.");
  expect(first.url()).toBe(`${agent.url}/ui/`);
  await second.goto(`/?ott=${OneTimeSecretID}`);
  await sees(second, "the one-time token is used");
});

test("cgwarden ui opens a job, signed in, and the page outlasts a restart of the agent", async () => {
  const id = await agent.run("lasting");
  expect((await agent.command(["ui", "--show-url", id.slice(0, 8)])).output).toContain(`/ui/allocations/${id}#ott=`);
  const folder = tempDir({ browser: '#!/bin/sh\necho "$1" >"$0.url"' });
  chmodSync(join(folder, "browser"), 0o755);
  const { output } = await agent.command(["ui", "last"], { BROWSER: join(folder, "browser") });
  expect(output).toBe(`Opening ${agent.url}/ui/jobs/lasting@default\n`);
  const page = await newTab();
  await page.goto(readFileSync(join(folder, "browser.url"), "utf8"));
  await sees(page, "g[0]");

  await agent.restart(() => sees(page, "The agent is away"));
  await page.getByText("The agent is away").waitFor({ state: "detached" });
  await agent.call("job/lasting/scale", "PUT", { Target: { Group: "g" }, Count: 2 });
  await sees(page, "g[1]");
});

test("the node shows its cores, memory, drivers and findings, and is drained and brought back", async () => {
  const page = await signedIn("/ui/node");
  const [{ ID }] = await agent.call("nodes");
  await sees(page, "32 MiB of 2 GiB");
  await sees(page, "raw_exec");
  expect(await page.getByText(/^\d+% busy$/).count()).toBe((await agent.call("client/stats")).CPU.length);
  const { findings } = await agent.call("cgwarden/doctor");
  await sees(page, findings[0]?.message ?? "Nothing is wrong");
  await checkAccess(page);

  await act(page, "Mark ineligible");
  expect((await agent.call(`node/${ID}`)).SchedulingEligibility).toBe("ineligible");
  await act(page, "Mark eligible");
  await agent.run("slow", { job: 'type = "batch"' });
  await act(page, "Drain", { "Deadline, in minutes": "5" });
  await sees(page, "draining");
  expect((await agent.call(`node/${ID}`)).DrainStrategy.Deadline).toBe(300e9);
  await act(page, "End the drain");
  await sees(page, /^eligible$/);
});

test("an address that leads nowhere says where to go", async () => {
  const page = await signedIn("/ui/jobs/absent%zz");
  await sees(page, "There is no such job");
  await page.goto("/ui/allocations/0000");
  await sees(page, "There is no such allocation");
  await page.goto("/ui/nonsense");
  await follow(page, "jobs");
  await sees(page, "Run a job");
});

test("the page has a strict policy and no data, and a setting turns it off", async () => {
  const policy = (await fetch(`${agent.url}/ui/jobs`)).headers.get("Content-Security-Policy");
  expect(policy).toMatch(/default-src 'none'.*frame-ancestors 'none'.*script-src 'self';/);
  expect(policy).not.toContain("unsafe");
  for (const path of ["cgwarden/node", "cgwarden/doctor", "cgwarden/allocation/x/history"])
    expect((await fetch(`${agent.url}/v1/${path}`)).status).toBe(403);
  expect((await fetch(`${agent.url}/v1/acl/token/onetime`, { method: "PUT" })).status).toBe(403);
  expect((await fetch(`${agent.url}/ui/assets/..%2Fcli.js`)).status).toBe(404);

  const off = await startAgent("ui { enabled = false }");
  onTestFinished(() => off.stop());
  const reply = await fetch(`${off.url}/ui/`);
  expect([reply.status, await reply.text()]).toEqual([404, expect.stringContaining("turned off")]);
  expect(await off.command(["ui", "--show-url"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("turned off"),
  });
});
