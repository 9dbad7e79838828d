// nomad: 1.7.7 1.11.3
// timeout: 900
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { waitFor } from "@cgwarden/vm/host";
import { ClientNode } from "../cluster/client-node.ts";
import { Servers } from "../cluster/servers.ts";
import { block, check, jobText, service, webServer } from "./job-text.ts";
import { deployments, type Program, startConsul, until } from "./real-programs.ts";

for (const version of ["1.7.7", "1.11.3"]) {
  describe(`services under the servers of Nomad ${version}, with ACLs`, () => {
    const servers = new Servers(version);
    let consul: Program;
    let node: ClientNode;

    before(async () => {
      consul = await startConsul();
      await servers.start({
        config: `acl { enabled = true }\nconsul {\naddress = "${consul.address}"\nauto_advertise = true\n}`,
      });
      servers.token = (await waitFor(() => servers.api("acl/bootstrap", {}))).SecretID;
      node = new ClientNode(servers, "found", {
        usesDiscovery: true,
        config: `consul { address = "${consul.address}" }`,
      });
      await node.join();
    });

    after(async () => {
      await node?.destroy();
      await servers.stop();
      await consul?.process.stop();
    });

    for (const provider of ["nomad", "consul"]) {
      const tags = async (): Promise<string[]> => {
        if (provider === "nomad")
          return (await servers.api("service/web")).flatMap(({ Tags }: { Tags: string[] }) => Tags).sort();
        return (await consul.api("catalog/service/web"))
          .flatMap(({ ServiceTags }: { ServiceTags: string[] }) => ServiceTags)
          .sort();
      };
      const job = (text: string, code: number, update = ""): string =>
        jobText({
          name: provider,
          argv: webServer(text, code),
          update: `auto_revert = true;${update}`,
          group: service(
            provider,
            "web",
            `port = "http";tags = ["${text}"];canary_tags = ["canary"]`,
            check("http", 'path = "/health"'),
          ),
        });

      test(`with the provider ${provider}, a failing check rolls back, a canary is promoted, and a stop deregisters`, async () => {
        await servers.submit(job("one", 200));
        await deployments(servers, provider, ["successful"]);
        const [{ ID }] = await servers.allocations(provider, "running", 1);
        assert.match(await servers.nomad(["alloc", "checks", ID]), /Status += +success/);
        await servers.submit(job("two", 503, 'healthy_deadline = "5s";progress_deadline = "8s"'));
        await deployments(servers, provider, ["successful", "failed", "successful"]);
        await until(tags, ["one"]);

        await servers.submit(job("three", 200, "canary = 1"));
        await until(tags, ["canary", "one"]);
        await waitFor(() => servers.nomad(["job", "promote", "-detach", provider]), { intervalMs: 500 });
        await until(tags, ["three"]);
        await node.process?.stop("SIGKILL");
        await servers.api(`job/${provider}`, undefined, "DELETE");
        await node.start();
        await until(tags, []);
      });
    }

    test("check_restart restarts a task that has stopped answering", async () => {
      const watched = service(
        "nomad",
        "hangs",
        'port = "http"',
        check("http"),
        block("check_restart", 'limit = 2;grace = "5s"'),
      );
      const argv = ["/bin/sh", "-c", 'echo $$; exec "$@"', "sh", ...webServer("up")];
      await servers.submit(
        jobText({
          name: "hangs",
          argv,
          group: block("restart", 'delay = "1s"'),
          task: `kill_timeout = "1s"\n${watched}`,
        }),
      );
      await deployments(servers, "hangs", ["successful"]);
      const [{ ID }] = await servers.allocations("hangs", "running", 1);
      process.kill(Number.parseInt(await servers.nomad(["alloc", "logs", ID]), 10), "SIGSTOP");
      await waitFor(async () =>
        /Restart Signaled +healthcheck: .*no answer within/.test(await servers.nomad(["alloc", "status", ID])),
      );
      const state = async (): Promise<unknown> => {
        const [result] = Object.values<{ Status: string }>(await servers.api(`client/allocation/${ID}/checks`));
        return [(await servers.api(`allocation/${ID}`)).TaskStates.t.Restarts, result?.Status];
      };
      await until(state, [1, "success"]);
    });
  });
}
