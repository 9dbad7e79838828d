// nomad: 1.11.3
// timeout: 900
// The same steps, with each CLI, for an agent on its own and for Nomad's servers, which are the reference.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import { cli, run, waitFor } from "@cgwarden/vm/host";
import { ClientNode, jobFile } from "../cluster/client-node.ts";
import { Servers } from "../cluster/servers.ts";
import { releaseFile } from "./job-file.ts";

const servers = new Servers("1.11.3");
const member = new ClientNode(servers, "member");
const alone = new ClientNode(servers, "alone", { isAlone: true });
let token = "";

async function startAlone(): Promise<void> {
  await (await alone.start()).waitForOutput(/agent ready/);
  token = readFileSync(`${alone.folder}/data/client/api.token`, "utf8").trim();
}

before(() => Promise.all([startAlone(), servers.start().then(() => member.join())]));
after(() => Promise.all([alone.destroy(), member.destroy(), servers.stop()]));

for (const isAlone of [true, false]) {
  for (const program of [servers.program, cli]) {
    const isStock = program !== cli;
    const id = isStock ? "stock" : "own";
    const env = () => (isAlone ? { NOMAD_ADDR: alone.http, NOMAD_TOKEN: token } : servers.env);

    async function command(line: string, { code = 0, input = "" } = {}): Promise<string> {
      const result = await run([program, ...line.split(" ")], { input, env: env(), timeoutMs: 120_000 });
      assert.equal(result.code, code, `${line}\n${result.output}`);
      assert.doesNotMatch(result.output, /panic|internal error/);
      return result.output;
    }
    async function api(path: string, body?: object) {
      const { NOMAD_ADDR, NOMAD_TOKEN = "" } = env();
      const request = {
        method: body ? "PUT" : "GET",
        body: JSON.stringify(body),
        headers: { "X-Nomad-Token": NOMAD_TOKEN },
      };
      return (await fetch(`${NOMAD_ADDR}/v1/${path}`, request)).json();
    }
    const until = (read: () => Promise<unknown>, expected: unknown) =>
      waitFor(async () => assert.deepEqual(await read(), expected) ?? true, { intervalMs: 200 });
    const live = async (job = id) =>
      (await api(`job/${job}/allocations`)).filter(({ ClientStatus }) => ClientStatus === "running");
    const versions = async () => (await live()).map(({ JobVersion }) => JobVersion).sort();
    const tags = async () => (await api(`service/${id}`)).flatMap(({ Tags }) => Tags).sort();
    const deployment = () => api(`job/${id}/deployment`);
    const status = async () => (await deployment()).Status;
    const healthy = async () => (await deployment()).TaskGroups.g.HealthyAllocs;
    const file = (release: string, update = "canary = 1") =>
      releaseFile(release, { id, update, group: "scaling {\nmin = 1\nmax = 3\n}" });
    async function restartAgent(): Promise<void> {
      await (isAlone ? alone : member).process?.stop("SIGKILL");
      await (isAlone ? startAlone() : member.start().then((agent) => agent.waitForOutput(/agent ready/)));
    }

    describe(`${isStock ? "the stock" : "our"} CLI with ${isAlone ? "an agent on its own" : "Nomad's servers"}`, () => {
      test("a canary waits beside the old version until it is promoted", async () => {
        await command("job run -", { input: file("one") });
        assert.match(await command("job plan -", { input: file("two"), code: 1 }), /1 canary/);
        await command("job run -detach -", { input: file("two") });
        await until(healthy, 1);
        await until(tags, ["canary", "live", "live"]);
        const { ID, StatusDescription, TaskGroups } = await deployment();
        const [canary] = (await live()).filter(({ DeploymentStatus }) => DeploymentStatus.Canary);
        const { RequireProgressBy: _, ...group } = TaskGroups.g;
        assert.deepEqual(group, {
          ...{ AutoRevert: false, AutoPromote: false, ProgressDeadline: 600e9, Promoted: false },
          ...{ DesiredCanaries: 1, PlacedCanaries: [canary.ID], DesiredTotal: 2 },
          ...{ PlacedAllocs: 1, HealthyAllocs: 1, UnhealthyAllocs: 0 },
        });
        assert.deepEqual(
          [canary.Name, StatusDescription],
          [`${id}.g[0]`, "Deployment is running but requires manual promotion"],
        );
        assert.match(await command(`deployment status ${ID}`), /Canaries/);
        assert.match(await command("deployment list"), new RegExp(`${id} +1 +running`));
        assert.match(await command(`job status ${id}`), /Promoted/);
        await command(`job promote ${id}`);
        await until(versions, [1, 1]);
        await until(tags, ["live", "live"]);
        await until(status, "successful");
      });

      test("a paused deployment is resumed, and failed with auto_revert", async () => {
        await command("job run -detach -", { input: file("bad", "canary = 1\nauto_revert = true") });
        await until(versions, [1, 1, 2]);
        const { ID } = await deployment();
        await command(`deployment pause ${ID}`);
        assert.equal(await status(), "paused");
        await command(`deployment resume -detach ${ID}`);
        assert.match(await command(`deployment fail ${ID}`), /version 1/);
        assert.equal(
          (await api(`deployment/${ID}`)).StatusDescription,
          "Deployment marked as failed - rolling back to job version 1",
        );
        await until(versions, [3, 3]);
        await until(status, "successful");
      });

      test("history, inspect, and a revert, which a missing version does not get", async () => {
        assert.match(await command(`job history -p ${id}`), /Env\[RELEASE\]: "two" => "bad"/);
        if (isStock) assert.match(await command(`job history -p -diff-version 0 ${id}`), /"one" => "bad"/);
        assert.match(await command(`job inspect -hcl -version 0 ${id}`), /RELEASE = "one"/);
        assert.match(await command(`job revert ${id} 9`, { code: 1 }), /at version 9 not found/);
        await command(`job revert -detach ${id} 0`);
        await until(versions, [3, 3, 4]);
        await until(healthy, 1);
        await command(`deployment promote ${(await deployment()).ID}`);
        await until(versions, [4, 4]);
        await until(status, "successful");
        assert.match(await command(`job deployments ${id}`), / 2 +failed/);
      });

      test("auto_promote, and manual health", async () => {
        await command("job run -detach -", {
          input: file("six", 'canary = 2\nauto_promote = true\nhealth_check = "manual"'),
        });
        await until(versions, [4, 4, 5, 5]);
        const HealthyAllocationIDs = (await live()).filter(({ JobVersion }) => JobVersion === 5).map(({ ID }) => ID);
        const { ID: DeploymentID } = await deployment();
        await api(`deployment/allocation-health/${DeploymentID}`, { DeploymentID, HealthyAllocationIDs });
        await until(versions, [5, 5]);
        await until(status, "successful");
        await command("job run -", { input: file("six", "") });
      });

      test("a scale is bounded by its policy, and a job is restarted", async () => {
        assert.match(await command(`job scale ${id} 4`, { code: isStock ? 1 : 2 }), /policy maximum: 4 > 3/);
        await command(`job scale ${id} 3`);
        await until(status, "successful");
        assert.match(await command(`job scaling-events ${id}`), / g +(2 +3|3 +2)|^g +3 +2/m);
        const [{ ID, CreateIndex: _created, ModifyIndex: _modified, ...stub }] = await api(
          `scaling/policies?job=${id}`,
        );
        assert.deepEqual(stub, {
          Enabled: true,
          Type: "horizontal",
          Target: { Namespace: "default", Job: id, Group: "g" },
        });
        assert.match(await command("scaling policy list"), new RegExp(ID.slice(0, 8)));
        assert.match(await command(`scaling policy info ${ID}`), /Min += 1\nMax += 3/);
        await command(`job restart -yes -batch-size 2 ${id}`);
        await until(async () => (await live()).map(({ TaskStates }) => TaskStates.main.Restarts), [1, 1, 1]);
        const before = (await live()).map(({ ID }) => ID);
        await command(`job restart -yes -reschedule -batch-size 3 ${id}`);
        await until(async () => (await live()).filter(({ ID }) => !before.includes(ID)).length, 3);
        await command(`job eval ${id}`);
        if (!isStock) return;
        await command(`job stop ${id}`);
        await until(versions, []);
        await command(`job start ${id}`);
        await until(status, "successful");
        if ((await live()).length < 3) await command(`job scale ${id} 3`);
      });

      test("a drain and metadata outlast the agent", async () => {
        const [{ ID }] = await api("nodes");
        const system = jobFile(`system-${id}`, {
          type: "system",
          group: `constraint {\nattribute = "\${meta.${id}}"\nvalue = "yes"\n}`,
        });
        await command(`node meta apply -node-id ${ID} ${id}=yes`);
        await until(async () => (await api(`node/${ID}`)).Meta?.[id], "yes");
        await command("job run -", { input: system });
        await until(async () => (await live(`system-${id}`)).length, 1);

        assert.match(
          await command(`node drain -enable -yes -deadline 3s -ignore-system -m disk ${ID}`),
          /Drain complete|is drained/,
        );
        await until(versions, []);
        await restartAgent();
        const { Drain, DrainStrategy, SchedulingEligibility, LastDrain, Events } = await api(`node/${ID}`);
        assert.deepEqual(
          [Drain, DrainStrategy, SchedulingEligibility, LastDrain.Status, LastDrain.Meta],
          [false, null, "ineligible", "complete", { message: "disk" }],
        );
        const messages = Events.filter(({ Subsystem }) => Subsystem === "Drain").map(({ Message }) => Message);
        assert.deepEqual(messages.slice(-2), ["Node drain strategy set", "Node drain complete"]);
        assert.match(await command("node status"), /false +ineligible/);
        assert.match(await command(`node status ${ID}`), /Eligibility += ineligible/);
        await waitFor(async () => new RegExp(`${id} +=? ?yes`).test(await command(`node meta read -node-id ${ID}`)));
        assert.equal((await live(`system-${id}`)).length, 1);

        await command(`node eligibility -enable ${ID}`);
        await until(async () => (await live()).length, 3);
        await command(`node drain -enable -yes -force ${ID}`);
        await until(async () => [await live(), await live(`system-${id}`)], [[], []]);
        await command(`job stop -detach ${id}`);
        await command(`job stop -detach system-${id}`);
        await command(`node drain -disable -yes ${ID}`);
        assert.equal((await api(`node/${ID}`)).SchedulingEligibility, "eligible");
        assert.deepEqual(
          (await api(`scaling/policies?job=${id}`)).map(({ Enabled }) => Enabled),
          [false],
        );
      });
    });
  }
}
