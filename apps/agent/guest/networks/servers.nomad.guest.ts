// full: v2
// nomad: 1.11.3
// engines
// timeout: 1500
import assert from "node:assert/strict";
import { test } from "node:test";
import { sh, tempDir, useCniPlugins, waitFor } from "@cgwarden/vm/guest";
import { ClientNode } from "../../test/cluster/client-node.ts";
import { Servers } from "../../test/cluster/servers.ts";
import { answerOf, assertNoNetworkLeft, networkJob, PATIENT, portOf, reach, serve, taskOf } from "./support.ts";

test("Nomad's servers place bridge, cni/NAME and host_network jobs here, and hear of their addresses", async (t) => {
  await useCniPlugins();
  await sh("ip addr add 10.88.0.1/32 dev lo");
  const ipam = { type: "host-local", subnet: "10.77.0.0/24", dataDir: tempDir() };
  const configDir = tempDir({ "a.conf": JSON.stringify({ cniVersion: "1.0.0", name: "direct", type: "ptp", ipam }) });
  const config = `client {
    cni_config_dir = "${configDir}"
    meta { side = "back" }
    host_network "back" { cidr = "10.88.0.0/16" }
  }`;
  const servers = new Servers("1.11.3");
  const node = new ClientNode(servers, "one", { cgroups: true, config });
  t.after(() => Promise.all([node.destroy(), servers.stop()]));
  await servers.start({ config: 'server { heartbeat_grace = "10m" }' });
  await node.join();
  const api = { call: (path) => servers.api(path) };
  const { Attributes, HostNetworks } = await servers.api(`node/${node.id}`);
  assert.match(Attributes["plugins.cni.version.bridge"], /^v?\d+\.\d+\.\d+$/);
  assert.equal(HostNetworks.back.Interface, "lo");

  const DynamicPorts = [
    { Label: "front", To: 80 },
    { Label: "back", To: 80, HostNetwork: "${meta.side}" },
  ];
  await servers.api("jobs", { Job: networkJob("web", { DynamicPorts }, [taskOf("t", "exec", serve(80, "web"))]) });
  await servers.api("jobs", {
    Job: networkJob("own", { Mode: "cni/direct" }, [taskOf("t", "exec", serve(80, "own"))]),
  });
  const [web, own] = [await reach(api, "web", "running"), await reach(api, "own", "running")];
  assert.equal(await answerOf(`127.0.0.1:${portOf(web, "front")}`), "web");
  assert.equal(await answerOf(`10.88.0.1:${portOf(web, "back")}`), "web");
  assert.deepEqual(
    [await answerOf(web.NetworkStatus.Address), await answerOf(own.NetworkStatus.Address)],
    ["web", "own"],
  );

  await servers.api("jobs", { Job: networkJob("other", { Mode: "cni/other" }, [taskOf("t", "exec", "true")]) });
  const failure = await waitFor(async () =>
    (await servers.api("job/other/evaluations")).find((it) => it.FailedTGAllocs),
  );
  assert.deepEqual(failure.FailedTGAllocs.g.ConstraintFiltered, { "missing network": 1 });
  for (const job of ["web", "own"]) await servers.api(`job/${job}`, undefined, "DELETE");
  await waitFor(async () => (await servers.api("allocations")).every((it) => it.ClientStatus === "complete"), PATIENT);
  await assertNoNetworkLeft(`${node.folder}/data`);
});
