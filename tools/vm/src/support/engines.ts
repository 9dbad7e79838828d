import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { type IncomingMessage, request } from "node:http";
import { buffer } from "node:stream/consumers";
import { kernel, layout } from "./context.ts";
import { sh } from "./processes.ts";
import { waitFor } from "./wait-for.ts";

export const REGISTRY_LOGIN = { username: "tester", password: "secret" } as const;
const HTPASSWD = "tester:$2b$04$cgwardencgwardencgwarOnYx0.ePeT9G.oGWVjz88kLVSWP0eAhC";
const IMAGE_ARCHIVE = "/var/lib/busybox-image.tar";

export interface Engine {
  /** Such as `unix:///run/docker.sock`. */
  readonly endpoint: string;
  /** One call of the engine's API, which must succeed. A reply that is one JSON value is parsed. */
  // biome-ignore lint/suspicious/noExplicitAny: tests read whatever the engine answers
  call(method: string, path: string, body?: object | Buffer, headers?: Record<string, string>): Promise<any>;
  /** Busybox alone. */
  makeImage(name: string): Promise<void>;
  /** Makes such an image, with a container's `config` such as `Cmd`, and moves it to the registry in its name. */
  publish(name: string, config?: Readonly<Record<string, unknown>>): Promise<void>;
  /** Signals the daemon, and waits for its end. */
  stop(signal: NodeJS.Signals): Promise<void>;
  start(): Promise<void>;
}

interface DockerOptions {
  /** By default 20, or under systemd 26. */
  readonly release?: 20 | 26;
  /** By default `systemd` in the layouts that have it. */
  readonly cgroupDriver?: "cgroupfs" | "systemd";
  readonly flags?: readonly string[];
}

/** Starts dockerd, and names it in `DOCKER_HOST`. */
export async function startDocker(options: DockerOptions = {}): Promise<Engine> {
  const hasSystemd = layout.startsWith("systemd");
  const { release = hasSystemd ? 26 : 20, cgroupDriver = hasSystemd ? "systemd" : "cgroupfs", flags = [] } = options;
  const socket = "/run/test-docker.sock";
  const root = await useTools();
  const newer = release === 26 ? `${root}/../debian-13/usr/sbin:${root}/../debian-13/usr/bin:` : "";
  const argv = ["dockerd", "-H", `unix://${socket}`, "--exec-opt", `native.cgroupdriver=${cgroupDriver}`, ...flags];
  process.env.DOCKER_HOST = `unix://${socket}`;
  return startEngine([...argv, "--data-root", `/var/lib/docker-${release}`], socket, newer);
}

/** Starts Podman's service, and names it in `CONTAINER_HOST`. */
export async function startPodman(): Promise<Engine> {
  const socket = "/run/test-podman.sock";
  const root = await useTools();
  const manager = layout.startsWith("systemd") ? "systemd" : "cgroupfs";
  await sh(
    `mkdir -p /etc/containers; cp -r ${root}/etc/containers /etc; cp -r ${root}/usr/share/containers /usr/share
    mkdir -p /usr/libexec/podman; ln -sf ${root}/usr/bin/catatonit /usr/libexec/podman/`,
  );
  writeFileSync("/etc/containers/registries.conf", '[[registry]]\nlocation = "127.0.0.1"\ninsecure = true\n');
  writeFileSync(
    "/etc/containers/containers.conf",
    `[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]\n` +
      `[engine]\ncgroup_manager = "${manager}"\nevents_logger = "file"\nruntime = "runc"\n` +
      `conmon_path = ["${root}/usr/bin/conmon"]\n[engine.runtimes]\nrunc = ["${root}/usr/sbin/runc"]\n` +
      `[network]\nnetwork_backend = "cni"\ncni_plugin_dirs = ["${root}/usr/lib/cni"]\n`,
  );
  process.env.CONTAINER_HOST = `unix://${socket}`;
  return startEngine(["podman", "--storage-driver=overlay", "system", "service", "-t0", `unix://${socket}`], socket);
}

/** Returns its address. With `login`, it wants `REGISTRY_LOGIN`. */
export async function startRegistry(port: number, { login = false } = {}): Promise<string> {
  await useTools();
  const home = `/var/lib/registry-${port}`;
  const config = {
    version: "0.1",
    storage: { filesystem: { rootdirectory: home } },
    http: { addr: `127.0.0.1:${port}` },
    ...(login && { auth: { htpasswd: { realm: "test", path: `${home}/htpasswd` } } }),
  };
  mkdirSync(home, { recursive: true });
  writeFileSync(`${home}/htpasswd`, `${HTPASSWD}\n`);
  writeFileSync(`${home}/config.yml`, JSON.stringify(config));
  await startDaemon(["docker-registry", "serve", `${home}/config.yml`], () => fetch(`http://${config.http.addr}/v2/`));
  return config.http.addr;
}

/** Puts Debian's CNI plugins in `CNI_PATH`, and iptables and `ip` on the `PATH`. Returns the plugins' folder. */
export async function useCniPlugins(): Promise<string> {
  const root = await useTools();
  process.env.PATH = `${root}/bin:${process.env.PATH}`;
  process.env.CNI_PATH = `${root}/usr/lib/cni`;
  return process.env.CNI_PATH;
}

let tools: Promise<string> | undefined;

/** Puts the unpacked programs, their libraries and the kernel's modules within reach. Returns their folder. */
function useTools(): Promise<string> {
  const { CGWARDEN_ENGINES_DIR: engines, CGWARDEN_KERNELS_DIR: kernels } = process.env;
  if (!engines) throw new Error('no engine is here: add "// engines" to the header');
  const root = `${engines}/debian-12`;
  tools ??= (async () => {
    process.env.PATH = `${root}/usr/bin:${root}/usr/sbin:${process.env.PATH}`;
    await sh(`
      mkdir -p /usr/lib/modules && ln -sfn ${kernels}/linux-${kernel}/network/* /usr/lib/modules/
      for library in ${root}/usr/lib/x86_64-linux-gnu/* ${root}/lib/x86_64-linux-gnu/*; do
        [ ! -e "$library" ] || [ -e "/usr/lib/x86_64-linux-gnu/\${library##*/}" ] || ln -s "$library" /usr/lib/x86_64-linux-gnu/
      done
      ln -sf ${root}/usr/bin/tini-static /usr/bin/docker-init`);
    return root;
  })();
  return tools;
}

async function startDaemon(
  [program = "", ...args]: readonly string[],
  answers: () => Promise<unknown>,
  pathFirst = "",
): Promise<Engine["stop"]> {
  const logFile = `/var/log/${program}.log`;
  const log = openSync(logFile, "a");
  // Go's idle threads spin, which is dear under emulation.
  const env = { ...process.env, PATH: `${pathFirst}${process.env.PATH}`, GOMAXPROCS: "2", CONTAINER_HOST: undefined };
  const child = spawn(program, args, { stdio: ["ignore", log, log], env });
  const exited = once(child, "exit");
  child.unref();
  const hasEnded = (): boolean => child.exitCode !== null;
  await waitFor(async () => hasEnded() || (await answers()), { timeoutMs: 240_000, intervalMs: 500 });
  if (hasEnded()) throw new Error(`${program} did not start:\n${readFileSync(logFile, "utf8").slice(-3000)}`);
  return async (signal) => {
    child.ref();
    child.kill(signal);
    await exited;
  };
}

async function startEngine(argv: readonly string[], socketPath: string, pathFirst?: string): Promise<Engine> {
  const call: Engine["call"] = async (method, path, body, headers) => {
    const type = Buffer.isBuffer(body) ? "application/x-tar" : "application/json";
    const options = { socketPath, method, path: `/v1.41${path}`, headers: { "content-type": type, ...headers } };
    const sent = request({ ...options, agent: false }).end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
    const [reply] = (await once(sent, "response")) as [IncomingMessage];
    const text = (await buffer(reply)).toString().trim();
    if ((reply.statusCode ?? 0) >= 400 || text.includes('"errorDetail"')) throw new Error(`${method} ${path}: ${text}`);
    return /^[[{].*$/.test(text) ? JSON.parse(text) : text;
  };
  const launch = (): Promise<Engine["stop"]> => startDaemon(argv, () => call("GET", "/_ping"), pathFirst);
  let stop = await launch();
  const makeImage: Engine["makeImage"] = async (repo) => {
    const query = new URLSearchParams({ repo, fromSrc: "-", changes: "ENV PATH=/bin" });
    await call("POST", `/images/create?${query}`, await busyboxArchive());
  };
  return {
    ...{ call, makeImage, endpoint: `unix://${socketPath}` },
    async publish(name, config) {
      const [Image, [, repo = "", tag = ""]] = ["localhost/draft:1", /(.*):(.*)/.exec(name) ?? []] as const;
      await makeImage(Image);
      const { Id } = await call("POST", "/containers/create", { Image, Cmd: ["true"], ...config });
      // Podman reads no body here, and Docker 20 takes no STOPSIGNAL.
      const changes = argv[0] === "podman" && config?.StopSignal ? `STOPSIGNAL ${config.StopSignal}` : "";
      await call(
        "POST",
        `/commit?${new URLSearchParams({ container: Id, repo, tag, ...(changes && { changes }) })}`,
        config ?? {},
      );
      await call("DELETE", `/containers/${Id}`);
      const login = Buffer.from(JSON.stringify(REGISTRY_LOGIN)).toString("base64");
      await call("POST", `/images/${name}/push`, undefined, { "X-Registry-Auth": login });
      for (const image of [name, Image]) await call("DELETE", `/images/${image}`);
    },
    stop: (signal) => stop(signal),
    async start() {
      stop = await launch();
    },
  };
}

async function busyboxArchive(): Promise<Buffer> {
  if (!existsSync(IMAGE_ARCHIVE)) {
    await sh(`
      cd "$(mktemp -d)" && chmod 755 . && mkdir bin etc root && mkdir -m 1777 tmp && cp "$(command -v busybox)" bin/
      chroot . /bin/busybox --install -s /bin
      printf 'root:x:0:0::/root:/bin/sh\\nnobody:x:65534:65534::/:/bin/false\\n' >etc/passwd
      printf 'root:x:0:\\nnogroup:x:65534:\\n' >etc/group
      tar -cf ${IMAGE_ARCHIVE} .`);
  }
  return readFileSync(IMAGE_ARCHIVE);
}
