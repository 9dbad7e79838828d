import { type Call, type Engine, EngineRefusal, isMissing } from "../engine/engine.ts";

export interface Inspection {
  readonly Id: string;
  readonly State: {
    readonly Status: string;
    readonly Running: boolean;
    readonly Pid: number;
    readonly ExitCode: number;
    readonly OOMKilled: boolean;
  };
  readonly NetworkSettings?: {
    readonly Networks?: Readonly<
      Record<string, { readonly IPAddress?: string; readonly GlobalIPv6Address?: string }>
    > | null;
  };
  readonly LogPath?: string;
  readonly HostConfig?: { readonly LogConfig?: { readonly Type?: string } };
  readonly Config: { readonly Labels?: Readonly<Record<string, string>> | null; readonly StopSignal?: string };
}

export interface Listed {
  readonly Id: string;
  /** Unix seconds. */
  readonly Created: number;
  readonly State: string;
  readonly Labels: Readonly<Record<string, string>>;
}

/** Podman's answer when a container's process ends between its opening and its reading of that file. */
const ENDED_MEANWHILE = /\/proc\/\d+\/\w+: no such process/;
const MOST_LOOKS = 5;

async function look<Reply>(engine: Engine, path: string, call: Call): Promise<Reply> {
  for (let looks = 1; ; looks++) {
    try {
      return await engine.call<Reply>("GET", path, call);
    } catch (error) {
      if (!(error instanceof EngineRefusal && ENDED_MEANWHILE.test(error.message)) || looks === MOST_LOOKS) throw error;
    }
  }
}

/** By id or name. `undefined` if there is none. */
export async function inspect(engine: Engine, container: string): Promise<Inspection | undefined> {
  try {
    return await look<Inspection>(engine, `/containers/${container}/json`, { what: "inspect the container" });
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** Those with every one of `labels`, running or not. `undefined` stands for any value. */
export function listContainers(
  engine: Engine,
  labels: Readonly<Record<string, string | undefined>>,
): Promise<Listed[]> {
  const filters = JSON.stringify({
    label: Object.entries(labels).map(([name, value]) => (value === undefined ? name : `${name}=${value}`)),
  });
  return look(engine, "/containers/json", { what: "list the containers", query: { all: "true", filters } });
}

/** With its anonymous volumes, killing it first if need be. */
export async function removeContainer(engine: Engine, container: string): Promise<void> {
  const call = { what: "remove the container", query: { force: "true", v: "true" } };
  await engine.call("DELETE", `/containers/${container}`, call).catch((error: unknown) => {
    if (!isMissing(error)) throw error;
  });
}
