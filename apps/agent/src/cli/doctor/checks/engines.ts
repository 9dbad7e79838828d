import { existsSync } from "node:fs";
import type { AgentConfig } from "../../../config/agent-config.ts";
import { findEndpoint, socketPathOf } from "../../../drivers/docker/engine/endpoint.ts";
import { Engine } from "../../../drivers/docker/engine/engine.ts";
import { askFacts, whyOutside } from "../../../drivers/docker/engine/facts.ts";
import { listContainers } from "../../../drivers/docker/runs/inspect.ts";
import { RUN_LABEL } from "../../../drivers/docker/spec/names.ts";
import { messageOf } from "../../../model/errors.ts";
import { cgroupNameOfRun } from "../../../model/task-names.ts";
import type { Diagnosis } from "../diagnose.ts";
import type { Finding } from "../finding.ts";

const PATIENCE_MS = 30_000;

/** Adds whether each engine that is there can put containers in our tree, and whether it has. */
export async function withEngines(diagnosis: Diagnosis, config: AgentConfig): Promise<Diagnosis> {
  const [findings, notChecked] = [[...diagnosis.findings], [...diagnosis.notChecked]];
  const empty = diagnosis.trees.flatMap(({ tasks }) => tasks).filter(({ processes }) => processes.length === 0);
  for (const name of ["docker", "podman"] as const) {
    const socket = socketPathOf(findEndpoint(name, config[name]));
    if (config[name].enabled === false || (socket !== undefined && !existsSync(socket))) continue;
    const engine = new Engine(name, config[name], AbortSignal.timeout(PATIENCE_MS));
    try {
      const [facts, containers] = await Promise.all([
        askFacts(engine),
        listContainers(engine, { [RUN_LABEL]: undefined }),
      ]);
      const running = containers.filter(({ State }) => State === "running");
      const tasks = running.map(({ Labels }) => cgroupNameOfRun(Labels[RUN_LABEL] ?? ""));
      const outside = tasks.filter((task) => empty.some((group) => group.name === task));
      const reason = whyOutside(facts);
      if (reason || outside.length > 0) findings.push(describe(engine, reason, outside));
    } catch (error) {
      notChecked.push(`where ${name} puts containers: ${messageOf(error)}`);
    }
  }
  return { ...diagnosis, findings, notChecked };
}

function describe({ name, endpoint }: Engine, reason: string | undefined, outside: readonly string[]): Finding {
  const which = outside.length > 0 ? `the containers of ${outside.join(", ")} are` : "containers will be";
  return {
    id: "containers-outside",
    severity: "warning",
    subject: endpoint,
    message: `${which} outside their tasks' cgroups${reason ? `, as ${reason}` : ""}; ${name} enforces their limits and cores`,
    remedy:
      name === "docker"
        ? 'use Docker 23 or later with runc, or give dockerd "exec-opts": ["native.cgroupdriver=cgroupfs"]'
        : 'run Podman as root with cgroup_manager = "cgroupfs" in containers.conf',
  };
}
