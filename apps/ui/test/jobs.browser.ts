import { expect, test } from "vitest";
import { jobFile } from "./agent.ts";
import { act, agent, checkAccess, follow, press, sees, signedIn } from "./rig.ts";

const web = (release: string) =>
  jobFile("web", {
    task: `env { RELEASE = "${release}" }`,
    group: `update {\ncanary = 1\nmin_healthy_time = "100ms"\n}\nscaling { max = 3 }
      network {\nport "http" {}\n}
      service {\nname = "front"\nprovider = "nomad"\nport = "http"
        check {\nname = "listens"\ntype = "tcp"\ninterval = "1s"\ntimeout = "1s"\non_update = "ignore"\n}\n}`,
  });
const job = (id = "web") => agent.call(`job/${id}`);

test("a job file is planned and run, after a bad one is explained and kept", async () => {
  const page = await signedIn("/ui/run");
  await page.getByLabel("Job file").fill('job "web" {');
  await press(page, "Plan");
  await sees(page, /input\.hcl/);
  await page.reload();
  expect(await page.getByLabel("Job file").inputValue()).toBe('job "web" {');
  const buffer = Buffer.from(`\uFEFF${web("one").replaceAll("\n", "\r\n")}`);
  await page.getByLabel("Or choose a file").setInputFiles({ name: "web.hcl", mimeType: "text/plain", buffer });
  await expect.poll(() => page.getByLabel("Job file").inputValue()).toContain("RELEASE");
  await press(page, "Plan");
  await sees(page, "1 create");
  expect(await agent.call("jobs")).toEqual([]);
  await checkAccess(page);
  await press(page, "Run");
  await sees(page, "successful");
  expect(page.url()).toBe(`${agent.url}/ui/jobs/web@default`);

  await follow(page, "Services");
  await page.getByRole("row", { name: /^front .*:\d+/ }).waitFor();
  await page.getByRole("row", { name: /front: listens failure/ }).waitFor();
  await checkAccess(page);
});

test("a canary is promoted, its difference is shown, and the job is reverted", async () => {
  const page = await signedIn("/ui/run");
  await page
    .getByLabel("Job file")
    .fill(JSON.stringify({ Job: await agent.call("jobs/parse", "PUT", { JobHCL: web("two") }) }));
  await press(page, "Plan");
  await sees(page, "1 canary");
  await press(page, "Run");
  await sees(page, "1 of 1 healthy, 1 placed, 1 as canaries");
  await checkAccess(page);
  await act(page, "Promote");
  await sees(page, "successful");
  await follow(page, "Versions");
  await page.reload();
  await sees(page, /Env\[RELEASE\]: − one \+ two/);
  await checkAccess(page);
  await act(page, "Revert to 0");
  expect(await job()).toMatchObject({ Version: 2, TaskGroups: [{ Tasks: [{ Env: { RELEASE: "one" } }] }] });
  await follow(page, "Overview");
  await act(page, "Fail");
  expect((await agent.call("job/web/deployment")).Status).toBe("failed");
});

test("a job is scaled within its bounds, restarted, stopped only once asked, started and purged", async () => {
  const id = await agent.run("api", { group: "scaling { max = 3 }" });
  const page = await signedIn("/ui/jobs/api");
  await act(page, "Restart");
  await expect.poll(async () => (await agent.call(`allocation/${id}`)).TaskStates.main.Restarts).toBe(1);
  await press(page, "Scale");
  await page.getByLabel("Count").fill("9");
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").getByRole("alert").waitFor();
  await checkAccess(page);
  await page.keyboard.press("Escape");
  await act(page, "Scale", { Count: "2" });
  await sees(page, "g[1]");

  await press(page, "Stop");
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect((await job("api")).Stop).toBe(false);
  await act(page, "Stop");
  await act(page, "Start");
  expect((await job("api")).Stop).toBe(false);
  await act(page, "Stop");
  await act(page, "Purge");
  await expect(job("api")).rejects.toThrow("not found");
});

test("jobs are dispatched and launched, and their launches are listed", async () => {
  const parameterized = 'type = "batch"\nparameterized { meta_required = ["size"] }';
  const task = 'dispatch_payload { file = "in" }';
  await agent.submit(jobFile("resize", { job: parameterized, task, script: "cat local/in; echo $NOMAD_META_size" }));
  await agent.submit(jobFile("nightly", { job: 'type = "batch"\nperiodic { crons = ["0 3 1 1 *"] }', script: "true" }));
  const page = await signedIn("/ui/jobs/nightly");
  await sees(page, "0 3 1 1 *");
  await act(page, "Launch now");
  await sees(page, /^nightly\/periodic-/);
  await page.goto("/ui/jobs/resize");
  await act(page, "Dispatch", { size: "large", Payload: "café " });
  await page.getByRole("link", { name: /^resize\/dispatch-/ }).click();
  await page.getByRole("link", { name: /^[\da-f]{8}$/ }).click();
  await follow(page, "Logs");
  await sees(page, "café large");
});

test("the list puts trouble first as it happens, is searched, and leads to why a job waits", async () => {
  await agent.call("job/web?purge=true", "DELETE");
  await agent.run("a-healthy");
  const page = await signedIn("/ui/jobs");
  await sees(page, "a-healthy");
  await agent.submit(jobFile("y-huge", { memory: 100_000 }));
  await agent.submit(jobFile("z-crashing", { script: "exit 1", group: 'restart {\nattempts = 100\ndelay = "1s"\n}' }));
  const rows = () => page.locator("tbody tr").allInnerTexts();
  await expect
    .poll(async () => (await rows()).slice(0, 3).join("\n"))
    .toMatch(/^z-crashing\scrashed.*\ny-huge\s1 allocation cannot be placed.*\na-healthy/);
  await checkAccess(page);
  await page.getByLabel("Search jobs").fill("HUGE");
  await page.reload();
  await expect.poll(rows).toHaveLength(1);
  await follow(page, "y-huge");
  await sees(page, /The group g cannot be placed\..*memory/);
});
