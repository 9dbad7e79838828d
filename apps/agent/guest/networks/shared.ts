import assert from "node:assert/strict";
import { waitFor } from "@cgwarden/vm/guest";
import { answerOf, networkJob, outputOf, PATIENT, portOf, reach, serve, taskOf } from "./support.ts";

/** Tells what it sees, once the task that listens on `other` has answered it. */
const reportThenServe = (other, port, word) =>
  `(until said=$(busybox wget -qO- http://127.0.0.1:${other}/); do sleep 1; done
    echo "$said $(hostname) $PEER $(grep nameserver /etc/resolv.conf) $(grep -e box-0 -e extra /etc/hosts | xargs)") &
  ${serve(port, word)}`;

const Env = { PEER: "${NOMAD_ALLOC_ADDR_box}" };

/** A container and an `exec` task, each of which serves a mapped port and asks the other's on localhost. */
export function pairJob(driver, group = {}) {
  const network = {
    Hostname: "box-${NOMAD_ALLOC_INDEX}",
    DNS: { Servers: ["${attr.unique.network.ip-address}"] },
    DynamicPorts: [
      { Label: "box", To: 80 },
      { Label: "jail", To: 81 },
    ],
  };
  const config = { ports: ["box"], extra_hosts: ["extra:192.0.2.1"] };
  const tasks = [
    taskOf("box", driver, reportThenServe(81, 80, "container"), { Env, config }),
    taskOf("jail", "exec", reportThenServe(80, 81, "exec"), { Env }),
  ];
  return networkJob("pair", network, tasks, group);
}

export async function assertReachable(allocation) {
  assert.equal(await answerOf(`127.0.0.1:${portOf(allocation, "box")}`), "container");
  assert.equal(await answerOf(`127.0.0.1:${portOf(allocation, "jail")}`), "exec");
}

export async function assertPairWorks(agent) {
  const allocation = await reach(agent, "pair", "running");
  const { Address, InterfaceName } = allocation.NetworkStatus;
  assert.match(`${InterfaceName} ${Address}`, /^eth0 172\.26\.64\.\d+$/);
  await assertReachable(allocation);
  const said = (task) => waitFor(() => outputOf(agent, allocation, task).split("\n")[0], PATIENT);
  const common = `box-0 ${Address}:80 nameserver 127.0.0.1 ${Address} box-0`;
  assert.equal(await said("box"), `exec ${common} 192.0.2.1 extra`);
  assert.equal(await said("jail"), `container ${common}`);
  return allocation;
}
