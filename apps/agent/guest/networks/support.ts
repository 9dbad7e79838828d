import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sh, waitFor } from "@cgwarden/vm/guest";
import { IMAGE } from "../containers/support.ts";

export const PATIENT = { timeoutMs: 300_000, intervalMs: 500 };

/** Answers every request on `port` with `word`. */
export const serve = (port, word) =>
  `mkdir -p $NOMAD_TASK_DIR/www; echo ${word} >$NOMAD_TASK_DIR/www/index.html; exec busybox httpd -f -p ${port} -h $NOMAD_TASK_DIR/www`;

export function taskOf(Name, Driver, script, { config, ...fields } = {}) {
  const isContainer = ["docker", "podman"].includes(Driver);
  const Config = {
    ...(isContainer && { image: IMAGE }),
    command: "/bin/busybox",
    args: ["sh", "-c", script],
    ...config,
  };
  return { Name, Driver, Config, KillSignal: "SIGKILL", Resources: { CPU: 20, MemoryMB: 32 }, ...fields };
}

/** `network` is in bridge mode unless it says otherwise. */
export function networkJob(ID, network, Tasks, { Type = "service", ...group } = {}) {
  const policies = {
    RestartPolicy: { Attempts: 0, Delay: 1e8, Mode: "fail" },
    ReschedulePolicy: { Attempts: 0, Unlimited: false },
  };
  return {
    ID,
    Type,
    TaskGroups: [{ Name: "g", Networks: [{ Mode: "bridge", ...network }], Tasks, ...policies, ...group }],
  };
}

export const answerOf = (address) =>
  waitFor(
    async () => (await (await fetch(`http://${address}/`, { signal: AbortSignal.timeout(10_000) })).text()).trim(),
    {
      ...PATIENT,
      what: `an answer from ${address}`,
      timeoutMs: 120_000,
    },
  );

/** The whole allocation, once it has that status. */
export async function reach(agent, job, status) {
  const isSettled = ({ ClientStatus }) => [status, "failed"].includes(ClientStatus);
  const { ID } = await waitFor(async () => (await agent.call(`job/${job}/allocations`)).find(isSettled), PATIENT);
  const allocation = await agent.call(`allocation/${ID}`);
  assert.equal(allocation.ClientStatus, status, storyOf(allocation));
  return allocation;
}

export const storyOf = ({ TaskStates }) =>
  Object.entries(TaskStates ?? {})
    .flatMap(([task, { Events }]) => Events.map(({ Type, DisplayMessage }) => `${task} ${Type}: ${DisplayMessage}`))
    .join("\n");

export const portOf = ({ AllocatedResources }, label) =>
  AllocatedResources.Shared.Ports.find(({ Label }) => Label === label).Value;

export const outputOf = (agent, { ID }, task) =>
  readFileSync(join(agent.dataDir, "alloc", ID, `alloc/logs/${task}.stdout.0`), "utf8");

const listed = (folder) => (existsSync(folder) ? readdirSync(folder) : []);

/** All that belongs to some allocation's network. The bridge and the chains that all share are not among it. */
export async function networkRemains(dataDir = "/nonexistent") {
  const rules = (await sh("iptables-save; ip6tables-save")).split("\n");
  return [
    ...listed("/run/netns").map((name) => `namespace ${name}`),
    ...listed("/run/cni/nomad").flatMap((name) => (/^(lock|last_reserved)/.test(name) ? [] : [`address ${name}`])),
    ...listed("/sys/class/net").filter((name) => name.startsWith("veth")),
    ...listed(join(dataDir, "client/network")).map((name) => `record ${name}`),
    ...rules.filter((rule) => /CNI-(DN-)?[0-9a-f]{20}|^-A CNI-FORWARD .*\/(32|128) /.test(rule)),
  ];
}

/** The kernel takes an interface away a moment after its namespace. */
export async function assertNoNetworkLeft(dataDir) {
  await waitFor(() => !listed("/sys/class/net").some((name) => name.startsWith("veth"))).catch(() => {});
  assert.deepEqual(await networkRemains(dataDir), []);
}

export async function stopAll(agent) {
  for (const { ID } of await agent.call("jobs")) await agent.stop(ID);
  const hasEnded = ({ ClientStatus }) => ["complete", "failed"].includes(ClientStatus);
  await waitFor(async () => (await agent.call("allocations")).every(hasEnded), PATIENT);
}
