// nomad: 1.11.3
// timeout: 900
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { freePorts, nomadPath, run, start, traefikPath, waitFor } from "@cgwarden/vm/host";
import { check, jobText, service, webServer } from "./job-text.ts";
import { deployments, startConsul, startDevAgent, submit } from "./real-programs.ts";

const consul = await startConsul();
const agent = await startDevAgent("ours", consul);
after(async () => {
  await agent.process.stop("SIGINT");
  await consul.process.stop();
});

/** Nomad's catalogue lists an instance before it listens, so a proxy needs to try another. Consul's waits for the check. */
const PROVIDERS = {
  nomad: {
    name: "nomad",
    address: `http://${agent.address}`,
    tags: ["traefik.http.middlewares.again.retry.attempts=3", "traefik.http.routers.web.middlewares=again"],
  },
  consul: { name: "consulcatalog", address: consul.address, tags: [] },
};

for (const [provider, { name, address, tags: ownTags }] of Object.entries(PROVIDERS)) {
  test(`Traefik's ${name} provider routes to three instances, and no request fails in a rolling update`, async (context) => {
    const [port] = await freePorts(1);
    const settings = [`endpoint.address=${address}`, "exposedbydefault=false", "refreshinterval=500ms"];
    const traefik = start([
      ...[traefikPath(), "--global.checknewversion=false", "--global.sendanonymoususage=false"],
      ...[
        `--entrypoints.web.address=127.0.0.1:${port}`,
        ...settings.map((setting) => `--providers.${name}.${setting}`),
      ],
    ]);
    context.after(() => traefik.stop("SIGKILL"));
    const tags = ["traefik.enable=true", "traefik.http.routers.web.rule=PathPrefix(`/`)", ...ownTags];
    // Traefik takes up a change within its refresh interval and two seconds more.
    const version = (text: string): string =>
      jobText({
        name: provider,
        argv: webServer(text),
        update: 'min_healthy_time = "1s"',
        group: `count = 3\nshutdown_delay = "5s"\n${service(provider, "web", `port = "http";tags = ${JSON.stringify(tags)}`, check("http", 'path = "/health"'))}`,
      });
    const answers: string[] = [];
    const ask = async (): Promise<void> => {
      const answer = await fetch(`http://127.0.0.1:${port}/`).then(
        async (reply) => `${reply.status} ${await reply.text()}`,
        String,
      );
      answers.push(answer);
    };
    const allAnswer = (text: string): boolean => [0, 1, 2].every((index) => answers.includes(`200 ${text} ${index}`));

    await submit(agent, version("old"));
    await deployments(agent, provider, ["successful"]);
    await waitFor(() => ask().then(() => allAnswer("old"))).catch(() =>
      assert.fail(`${answers.at(-1)}\n${traefik.output()}`),
    );
    answers.length = 0;
    let isSteady = true;
    const load = Array.from({ length: 4 }, async () => {
      while (isSteady) await Promise.all([ask(), sleep(40)]);
    });
    try {
      await submit(agent, version("new"));
      await deployments(agent, provider, ["successful", "successful"]);
      await waitFor(() => allAnswer("new"));
    } finally {
      isSteady = false;
      await Promise.all(load);
    }
    context.diagnostic(`${answers.length} requests`);
    assert.deepEqual(
      answers.filter((answer) => !answer.startsWith("200 ")),
      [],
    );
  });
}

test("Nomad's CLI lists, shows and deletes our services, and shows our checks", async () => {
  const nomad = async (...words: string[]): Promise<string> => {
    const { code, output } = await run([nomadPath("1.11.3"), ...words], {
      env: { NOMAD_ADDR: `http://${agent.address}` },
    });
    assert.equal(code, 0, output);
    return output;
  };
  await submit(
    agent,
    jobText({
      name: "shown",
      argv: webServer("sick", 503),
      group: service("nomad", "shown", 'port = "http";tags = ["x"]', check("http", 'path = "/health"')),
    }),
  );
  const [{ ID, AllocID }] = await waitFor(async () => {
    const instances = await agent.api("service/shown");
    return instances.length > 0 && instances;
  });
  assert.match(await nomad("service", "list"), /^shown +\[x\]/m);
  assert.match(await nomad("service", "info", "shown"), /^shown +127\.0\.0\.1:\d+ +\[x\]/m);
  await waitFor(async () => /Status += +failure.*answered 503: sick/s.test(await nomad("alloc", "checks", AllocID)));
  assert.match(await nomad("alloc", "status", AllocID), /Nomad Service Checks:.*shown .*failure/s);
  assert.match(await nomad("service", "delete", "shown", ID), /Successfully deleted/);
  assert.deepEqual(await agent.api("service/shown"), []);
});
