import { once } from "node:events";
import { statfsSync } from "node:fs";
import { get } from "node:http";
import { freePorts } from "@cgwarden/vm/host";
import { expect, test } from "vitest";
import { shellJob, startTestAgent } from "./harness.ts";

const idle = (ID) => {
  const job = shellJob(ID, "true");
  job.TaskGroups[0].Count = 0;
  return { Job: job };
};

test("a job's ID may hold slashes, written plainly or escaped, and cannot be ..", async () => {
  const { call, json } = await startTestAgent();
  for (const id of ["a/b", "plan", "a/plan"]) await json("PUT jobs", idle(id));
  const ids = ["a/b", "a%2Fb", "plan", "a%2Fplan"].map(async (path) => (await json(`GET job/${path}`)).ID);
  expect(await Promise.all(ids)).toEqual(["a/b", "a/b", "plan", "a/plan"]);
  expect((await json("GET job/a/b/summary")).JobID).toBe("a/b");
  expect((await call("PUT job/a/b/tag")).status).toBe(501);
  expect(await call("PUT jobs", idle(".."))).toMatchObject({ status: 400, text: expect.stringMatching(/no URL/) });
});

test("evaluations come oldest first, page after page, and reverse turns any list round", async () => {
  const { call, json } = await startTestAgent();
  const names = ["d", "a", "c", "e", "b"];
  for (const name of names) await json("PUT jobs", idle(name));
  async function paged(query) {
    const jobs = [];
    for (let token = ""; token !== undefined; ) {
      const { text, headers } = await call(`GET evaluations?per_page=2&next_token=${token}&${query}`);
      jobs.push(...JSON.parse(text).map(({ JobID }) => JobID));
      token = headers["x-nomad-nexttoken"];
    }
    return jobs;
  }
  expect([await paged(""), await paged("reverse=true")]).toEqual([names, names.toReversed()]);
  expect((await json("GET jobs?reverse=true")).map(({ ID }) => ID).join("")).toBe("edcba");
  const { text } = await call("GET jobs?pretty");
  expect(text).toBe(JSON.stringify(JSON.parse(text), null, 4));
});

test("the node's disk is the whole disk", async () => {
  const { context } = await startTestAgent();
  const { blocks, bsize } = statfsSync(context.dataDir);
  expect(context.node.resources.diskMB).toBe(Math.floor((blocks * bsize) / 2 ** 20));
});

test("the API answers on each address of addresses.http", async () => {
  const { port } = await startTestAgent({ config: { http: { address: "127.0.0.1 127.0.0.2", port: 0 } } });
  for (const host of ["127.0.0.1", "127.0.0.2"])
    expect((await fetch(`http://${host}:${port}/v1/agent/health`)).status).toBe(200);
});

test("a list that is longer than any string is sent", { timeout: 120_000 }, async () => {
  const { context, port, token, runScript } = await startTestAgent();
  const one = context.state.allocation(await runScript("j", "exec sleep 60"));
  const large = { ...one, Job: { ...one.Job, Meta: { text: "x".repeat(3e6) } } };
  context.state.allocations = () => Array(200).fill(large);
  const path = `/v1/node/${context.node.ID}/allocations`;
  const [reply] = await once(get({ host: "127.0.0.1", port, path, headers: { "X-Nomad-Token": token } }), "response");
  const { bytes, last } = await reply.reduce((seen, chunk) => ({ bytes: seen.bytes + chunk.length, last: chunk }), {
    bytes: 0,
  });
  expect([reply.statusCode, Math.floor(bytes / 3e6), `${last}`.at(-1)]).toEqual([200, 200, "]"]);
});

test("health is a 500 with the reason while the node has a problem", async () => {
  const { call } = await startTestAgent({ context: { problem: () => "the keeper does not answer" } });
  const { status, text } = await call("GET agent/health");
  expect([status, JSON.parse(text).client]).toEqual([500, { ok: false, message: "the keeper does not answer" }]);
});

test("a body is taken up to 4 MiB and 64 levels, and no further", async () => {
  const { call, token } = await startTestAgent();
  const padded = (bytes) => JSON.stringify(idle("j")).padEnd(bytes);
  const nested = (levels) => ({
    ...idle("j"),
    Other: JSON.parse(`${"[".repeat(levels - 1)}${"]".repeat(levels - 1)}`),
  });
  const statuses = [];
  const chunked = { "X-Nomad-Token": token, "Transfer-Encoding": "chunked", Connection: "keep-alive" };
  for (const body of [padded(4 * 2 ** 20), padded(4 * 2 ** 20 + 1), nested(64), nested(65)])
    statuses.push((await call("PUT jobs", body, chunked)).status);
  expect(statuses).toEqual([200, 413, 200, 400]);
});

test("a node of a cluster opens its own address once it holds migrating data, and serves only that there", async () => {
  const [port] = await freePorts(1);
  const context = { mayFetchData: async (_id, token) => token === "for the successor" };
  const { runScript, token } = await startTestAgent({ config: { http: { address: "127.0.0.2", port } }, context });
  const ask = (path, offered) =>
    fetch(`http://127.0.0.1:${port}/v1/${path}`, { headers: { "X-Nomad-Token": offered } });
  await runScript("plain", "exec sleep 60");
  await expect(ask("agent/health", token)).rejects.toThrow("fetch failed");
  const { TaskGroups } = shellJob("", "exec sleep 60");
  const id = await runScript("moving", "", { TaskGroups: [{ ...TaskGroups[0], EphemeralDisk: { Migrate: true } }] });
  const snapshot = `client/allocation/${id}/snapshot`;
  expect(await (await ask(snapshot, "for the successor")).text()).toContain("main/local/");
  const refused = [ask(snapshot, "wrong"), ask("jobs", token), ask("jobs", "for the successor")];
  expect((await Promise.all(refused)).map(({ status }) => status)).toEqual([403, 403, 403]);
});
