import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cgroupRoot, cgroupVersion, cli, type Running, sh, start, tempDir, waitFor } from "@cgwarden/vm/guest";

/** The helpers below speak to the one agent of the guest, on its default port. */
const API = "http://127.0.0.1:4646/v1";

/** Compiling is much of a start under emulation. */
const CACHED = { NODE_COMPILE_CACHE: "/tmp/compile-cache" };

export interface TaskEvent {
  readonly Type: string;
  readonly DisplayMessage: string;
  readonly Details: Record<string, string>;
}

export interface Allocation {
  readonly ID: string;
  readonly JobID: string;
  readonly ClientStatus: string;
  readonly TaskStates: { t?: { State: string; Restarts: number; Events: TaskEvent[] } } | null;
}

export interface JobOptions {
  readonly type?: string;
  readonly driver?: string;
  readonly resources?: object;
  readonly config?: object;
  readonly restarts?: number;
}

/** One task, `t`, that runs a shell script. */
export function shellJob(ID: string, script: string, options: JobOptions = {}): object {
  const { type = "service", driver = "raw_exec", resources, config, restarts = 0 } = options;
  const task = {
    Name: "t",
    Driver: driver,
    Config: { command: "/bin/busybox", args: ["sh", "-c", script], ...config },
    KillSignal: "SIGKILL",
    Resources: { ...(resources && "Cores" in resources ? {} : { CPU: 20 }), MemoryMB: 32, ...resources },
  };
  const group = {
    Name: "g",
    Tasks: [task],
    RestartPolicy: { Attempts: restarts, Delay: 1e8, Mode: "fail" },
    ReschedulePolicy: { Attempts: 0, Unlimited: false },
  };
  return { ID, Type: type, TaskGroups: [group] };
}

/** A script that `pidsOf(name)` finds. */
export const idle = (name: string): string => `exec -a task-${name} /bin/sleep 100000`;

export function findProcesses(matches: (argv: string[]) => boolean): number[] {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .filter((pid) => {
      try {
        return matches(readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0"));
      } catch {
        return false;
      }
    })
    .map(Number);
}

export const pidsOf = (name: string): number[] => findProcesses(([first]) => first === `task-${name}`);

export const allTaskPids = (): number[] => findProcesses(([first = ""]) => first.startsWith("task-"));

export const keeperPids = (): number[] =>
  findProcesses((argv) => argv.some((word) => /^cgwarden-keeper$|keeper\.js$/.test(word)));

/** The folder of a process's cgroup; on v1, the one under `controller`. */
export function cgroupOf(pid: number, controller = "memory"): string {
  const lines = readFileSync(`/proc/${pid}/cgroup`, "utf8").trim().split("\n");
  const wanted = cgroupVersion === 2 ? "" : controller;
  const line = lines.map((text) => text.split(":")).find(([, names = ""]) => names.split(",").includes(wanted));
  // A container's cgroup has colons in its name under systemd's driver.
  return join(cgroupRoot, wanted, line?.slice(2).join(":") ?? "");
}

export function coresOf(pid: number): string | undefined {
  return /^Cpus_allowed_list:\s*(\S+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
}

export function memoryLimitFile(pid: number): string {
  return join(cgroupOf(pid), cgroupVersion === 2 ? "memory.max" : "memory.limit_in_bytes");
}

/** Every task's cgroup, in any hierarchy. */
export async function taskCgroups(): Promise<string[]> {
  const found = await sh(`find ${cgroupRoot}/ -type d -name '????????-????-*'`);
  return found.split("\n").filter(Boolean);
}

export class Client {
  readonly dataDir: string;

  constructor(dataDir: string) {
    this.dataDir = dataDir;
  }

  get token(): string {
    return readFileSync(join(this.dataDir, "client/api.token"), "utf8").trim();
  }

  async call<Reply>(path: string, method = "GET", body?: object): Promise<Reply> {
    const headers = { "X-Nomad-Token": this.token };
    const response = await fetch(`${API}/${path}`, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  }

  submit(Job: object): Promise<unknown> {
    return this.call("jobs", "PUT", { Job });
  }

  stop(job: string): Promise<unknown> {
    return this.call(`job/${job}`, "DELETE");
  }

  async allocation(job: string): Promise<Allocation | undefined> {
    return (await this.call<Allocation[]>(`job/${job}/allocations`))[0];
  }

  async events(job: string): Promise<TaskEvent[]> {
    return (await this.allocation(job))?.TaskStates?.t?.Events ?? [];
  }

  waitForStatus(job: string, status: string): Promise<Allocation> {
    return this.#waitFor(job, `the status ${status}`, (found) => found.ClientStatus === status && found);
  }

  waitForEvent(job: string, pattern: RegExp): Promise<TaskEvent> {
    return this.#waitFor(job, `the event ${pattern}`, ({ TaskStates }) =>
      TaskStates?.t?.Events.findLast(({ Type, DisplayMessage }) => pattern.test(`${Type}: ${DisplayMessage}`)),
    );
  }

  /** Starts a job that idles, and returns its pid. */
  async runIdle(name: string, options?: JobOptions): Promise<number> {
    await this.submit(shellJob(name, idle(name), options));
    await this.waitForStatus(name, "running");
    return waitFor(() => pidsOf(name)[0]);
  }

  async stopAll(): Promise<void> {
    for (const { ID } of await this.call<{ ID: string }[]>("jobs")) await this.stop(ID);
    const ended = ({ ClientStatus }: Allocation): boolean => ["complete", "failed"].includes(ClientStatus);
    await waitFor(async () => (await this.call<Allocation[]>("allocations")).every(ended));
  }

  async #waitFor<T>(job: string, what: string, pick: (found: Allocation) => T | false | undefined): Promise<T> {
    let last: Allocation | undefined;
    return waitFor(
      async () => {
        last = await this.allocation(job);
        return last && pick(last);
      },
      { intervalMs: 250 },
    ).catch((cause: unknown) => {
      const events = last?.TaskStates?.t?.Events.map(({ Type, DisplayMessage }) => `${Type}: ${DisplayMessage}`);
      throw new Error(`${job} never had ${what}; it is ${last?.ClientStatus}:\n${events?.join("\n")}`, { cause });
    });
  }
}

export interface Settings {
  /** Lines for the `client` block and for `raw_exec`'s config. */
  readonly client?: string;
  readonly rawExec?: string;
  /** Further blocks. */
  readonly more?: string;
}

export function configText({ client = "", rawExec = "", more = "" }: Settings = {}): string {
  return `client {\n${client}\n}\nplugin "raw_exec" {\n config {\n enabled = true\n${rawExec}\n }\n}\n${more}\n`;
}

export class Agent extends Client {
  process: Running | undefined;

  constructor(dataDir: string = tempDir()) {
    super(dataDir);
  }

  launch(settings?: Settings): Running {
    const config = tempDir({ "agent.hcl": configText(settings) });
    this.process = start([cli, "agent", "--config", config, "--data-dir", this.dataDir], { env: CACHED });
    return this.process;
  }

  async start(settings?: Settings): Promise<void> {
    const running = this.launch(settings);
    await running.waitForOutput(/agent ready/, 120_000);
  }

  async kill(signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
    await this.process?.stop(signal);
  }

  async finish(): Promise<void> {
    await this.stopAll();
    await this.kill("SIGTERM");
  }
}

export async function killKeeper(): Promise<boolean> {
  const pids = keeperPids();
  for (const pid of pids) process.kill(pid, "SIGKILL");
  await waitFor(() => !keeperPids().some((pid) => pids.includes(pid)), { intervalMs: 20 });
  return pids.length > 0;
}

/** Prints 1, 2, 3 and so on, a few lines a second. */
export const COUNTER = "i=0; while :; do i=$((i+1)); echo $i; /bin/busybox usleep 200000; done";

export function logLines(dataDir: string, { ID }: Allocation): string[] {
  return readFileSync(join(dataDir, "alloc", ID, "alloc/logs/t.stdout.0"), "utf8")
    .split("\n")
    .slice(0, -1);
}

export const isUnbroken = (lines: readonly string[]): boolean => lines.every((line, at) => line === `${at + 1}`);
