import { messageOf, PassingError, UserError } from "../../../model/errors.ts";
import type { RunSpec } from "../../../ports/driver.ts";
import type { Destination, Placer } from "../cgroup/placer.ts";
import { containerCgroups } from "../cgroup/processes.ts";
import type { ContainerConfig } from "../config/container-config.ts";
import { type Dialect, EngineRefusal } from "../engine/engine.ts";
import { createRequest } from "../spec/create-request.ts";
import { containerName, NODE_LABEL, RUN_LABEL } from "../spec/names.ts";
import { engineResources } from "../spec/resources.ts";
import { addedMounts, joinedNetwork, requireJoinable } from "../spec/shared-network.ts";
import { type Inspection, inspect, removeContainer } from "./inspect.ts";
import type { NetworkHolders } from "./network-holders.ts";
import type { DriverParts } from "./parts.ts";
import type { RunFile } from "./run-file.ts";

export interface LaunchParts extends DriverParts {
  readonly placer: Placer;
  readonly holders: NetworkHolders;
  /** Whether the driver still has that run, whose container must then stay. */
  isKept(run: string): boolean;
}

const PORT_TAKEN = /address already in use|port is already allocated/;
const GONE_MEANWHILE = /No such image|cannot join network/;
const NAME_TAKEN = /name .* is already in use/;

/** Makes the run's container and starts it. Each step is in `file` before the next, and the caller undoes a failure. */
export async function launch(parts: LaunchParts, run: RunSpec<ContainerConfig>, file: RunFile): Promise<void> {
  const { engine, plugin, node, placer, notify } = parts;
  const { confinement, placed } = run;
  const name = containerName(placed.task.Name, placed.allocation.ID);
  try {
    const dialect = await engine.dialect();
    const sharedMode = await sharedModeOf(parts, run, dialect);
    const mounts = addedMounts(run, (kind, text) => {
      file.save({ name });
      return file.keep(kind, text);
    });
    const request = createRequest(run, { name: engine.name, plugin, node, dialect, sharedMode, mounts });
    const destination = await placer.choose(run);
    const { where, fields, reason } = destination;
    file.state = { ...file.state, where };
    const resources = engineResources(
      confinement.limits(),
      where,
      where === "outside" ? await confinement.allowedCores() : undefined,
    );
    const body = {
      ...request,
      HostConfig: { ...request.HostConfig, ...resources.live, ...resources.fixed, ...fields },
    };
    file.save({ name, resources });
    const container = await create(parts, run, name, body);
    file.save({ container });
    await engine.call("POST", `/containers/${container}/start`, { what: "start the container" });
    const started = await inspect(engine, container);
    if (!started) throw new PassingError("someone removed the container as it started");
    if (reason)
      notify(run.id, `The container is outside the task's cgroup, as ${reason}. Its limits are set through the engine`);
    if (hasStrayed(started, destination)) {
      notify(
        run.id,
        "The engine has put the container outside the task's cgroup. Its limits are set through the engine",
      );
      placer.noteStray();
      file.state = { ...file.state, where: "outside" };
    }
    noteStarted(file, started, run.config);
  } catch (error) {
    placer.noteFailure(messageOf(error));
    throw error instanceof EngineRefusal && (PORT_TAKEN.test(error.message) || GONE_MEANWHILE.test(error.message))
      ? new PassingError(error.message)
      : error;
  }
}

async function sharedModeOf(
  { holders }: LaunchParts,
  run: RunSpec<ContainerConfig>,
  { isPodman }: Dialect,
): Promise<string | undefined> {
  const path = joinedNetwork(run)?.namespacePath;
  if (path === undefined) return undefined;
  requireJoinable(run);
  return isPodman ? `ns:${path}` : `container:${await holders.ensure(run, path)}`;
}

export function noteStarted(
  file: RunFile,
  { State, Config, NetworkSettings }: Inspection,
  config: ContainerConfig,
): void {
  const [address] = Object.entries(NetworkSettings?.Networks ?? {}).flatMap(([network, endpoint]) => {
    const ip = config.advertisesIPv6 ? endpoint.GlobalIPv6Address : endpoint.IPAddress;
    return ip ? [{ ip, isDefault: ["bridge", "podman"].includes(network) }] : [];
  });
  file.save({ pid: State.Pid, stopSignal: Config.StopSignal && `${Config.StopSignal}`, address });
}

function hasStrayed({ Id, State }: Inspection, { parent }: Destination): boolean {
  return parent !== undefined && containerCgroups(State.Pid, Id).some((line) => !line.includes(`:${parent}/`));
}

/** Every run of a task has the same name, so an earlier one's container may have to make way. */
async function create(
  parts: LaunchParts,
  { config }: RunSpec<ContainerConfig>,
  name: string,
  body: object,
): Promise<string> {
  const { engine, plugin, node, isKept } = parts;
  const call = { what: "create the container", query: { name, platform: config.image.platform }, body };
  for (let retries = config.nameAttempts ?? plugin.nameAttempts; ; retries--) {
    try {
      return (await engine.call<{ Id: string }>("POST", "/containers/create", call)).Id;
    } catch (error) {
      if (!NAME_TAKEN.test(messageOf(error)) || retries < 0) throw error;
    }
    const holder = await inspect(engine, name);
    if (!holder) continue;
    const { [NODE_LABEL]: owner, [RUN_LABEL]: run = "" } = holder.Config.Labels ?? {};
    if (owner !== node.ID)
      throw new UserError(`a container that is not this agent's is called ${name}; remove or rename it`);
    const rename = { what: "rename an earlier container", query: { name: `${name}-${holder.Id.slice(0, 12)}` } };
    await (isKept(run)
      ? engine.call("POST", `/containers/${holder.Id}/rename`, rename)
      : removeContainer(engine, holder.Id));
  }
}
