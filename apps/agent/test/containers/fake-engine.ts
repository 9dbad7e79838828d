import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { constants } from "node:os";
import { text } from "node:stream/consumers";
import { FakeLog, frame } from "./fake-log.ts";

const newId = () => randomBytes(32).toString("hex");
const refuse = (status, message) => Object.assign(new Error(message), { status });
const withTag = (name) => (/:[^/]*$/.test(name) ? name : `${name}:latest`);

/**
 * Docker 20.10 as far as the driver uses it; `contract.ts` holds it to the real one. A container is a process of this
 * machine's with no isolation, and the registry is a map.
 */
export class FakeEngine {
  /** By name: `{ Id, Config }`. */
  images = new Map();
  /** By name: an image with a `password`, if it wants one. */
  registry = new Map();
  containers = new Map();
  /** Each as `METHOD /path`, with no version. */
  requests = [];
  /** May wait or throw before a request is served. */
  before = async (_request, _reply) => {};
  apiVersion = "1.41";
  info = {
    ServerVersion: "20.10.0",
    OSType: "linux",
    CgroupDriver: "cgroupfs",
    DefaultRuntime: "runc",
    Runtimes: { runc: {} },
  };
  #execs = new Map();
  #server;
  #sockets = new Set();

  /** `address` is a socket's path, or with `tls` a port on loopback. */
  constructor(address, tls) {
    Object.assign(this, { address, tls, endpoint: tls ? `tcp://127.0.0.1:${address}` : `unix://${address}` });
  }

  async start() {
    const serve = (request, reply) => this.#serve(request, reply);
    this.#server = this.tls ? createTlsServer(this.tls, serve) : createServer(serve);
    this.#server.on("upgrade", (request, socket) => this.#startExec(request, socket));
    this.#server.on("connection", (socket) =>
      this.#sockets.add(socket.on("close", () => this.#sockets.delete(socket))),
    );
    await once(this.#server.listen(this.tls ? { port: this.address, host: "127.0.0.1" } : this.address), "listening");
    return this;
  }

  /** The containers run on, as with `live-restore`. */
  async stop() {
    this.#server?.close();
    for (const socket of this.#sockets) socket.destroy();
    if (!this.tls) rmSync(this.address, { force: true });
  }

  async destroy() {
    await this.stop();
    for (const container of this.containers.values()) killGroup(container);
  }

  publish(name, { password, ...Config } = {}) {
    this.registry.set(withTag(name), { Id: `sha256:${newId()}`, Config, password });
  }

  makeImage(name, Config = {}) {
    this.images.set(withTag(name), { Id: `sha256:${newId()}`, Config });
  }

  async #serve(request, reply) {
    const url = new URL(request.url, "http://engine");
    const route = `${request.method} ${url.pathname.replace(/^\/v[\d.]+/, "")}`;
    this.requests.push(route);
    reply.setHeader("Api-Version", this.apiVersion).setHeader("Content-Type", "application/json");
    try {
      const body = JSON.parse((await text(request)) || "null");
      const query = Object.fromEntries(url.searchParams);
      await this.before({ route, query, body, url: request.url }, reply);
      const answer = await this.#route(route, { query, body, request, reply });
      if (answer !== reply) reply.end(JSON.stringify(answer));
    } catch (error) {
      if (!reply.headersSent) reply.writeHead(error.status ?? 500);
      reply.end(JSON.stringify({ message: error.message }));
    }
  }

  #route(route, call) {
    const [, verb, kind, name, action] =
      /^(\w+) \/(\w+)(?:\/(.*?))?(?:\/(json|start|wait|kill|logs|exec|rename|update|resize))?$/.exec(route);
    if (kind === "_ping") return undefined;
    if (kind === "info") return this.info;
    if (kind === "networks") return { IPAM: { Config: [{ Gateway: "172.17.0.1" }] } };
    if (kind === "exec") return this.#execs.get(name).state;
    if (kind === "images") return name === "create" ? this.#pull(call) : this.#onImage(verb, name);
    if (name === "create") return this.#create(call);
    if (name === "json") return this.#list(JSON.parse(call.query.filters ?? "{}").label ?? []);
    const container = [...this.containers.values()].find(({ Id, Name }) => Id === name || Name === `/${name}`);
    if (!container) throw refuse(404, `No such container: ${name}`);
    return this.#onContainer(verb === "DELETE" ? "remove" : action, container, call);
  }

  #pull({ query, request, reply }) {
    const name = `${query.fromImage}:${query.tag}`;
    const image = this.registry.get(name);
    const { password } = JSON.parse(Buffer.from(request.headers["x-registry-auth"] ?? "e30=", "base64"));
    if (!image) throw refuse(404, `manifest for ${name} not found: manifest unknown: manifest unknown`);
    if (image.password && image.password !== password) throw refuse(500, "unauthorized: authentication required");
    this.images.set(name, image);
    return reply.end(`${JSON.stringify({ id: "layer", status: "Pull complete" })}\r\n`);
  }

  #onImage(verb, name) {
    const [key, image] = [...this.images].find(([key, { Id }]) => key === withTag(name) || Id === name) ?? [];
    if (!image) throw refuse(404, `No such image: ${name}`);
    if (verb === "GET") return { Id: image.Id, RepoTags: [key] };
    if ([...this.containers.values()].some(({ Image }) => Image === image.Id))
      throw refuse(409, "conflict: image is in use");
    this.images.delete(key);
    return [];
  }

  #list(labels) {
    const has = ({ Config }, [name, value]) =>
      Config.Labels?.[name] !== undefined && [Config.Labels[name], undefined].includes(value);
    return [...this.containers.values()]
      .filter((container) => labels.every((label) => has(container, label.split("="))))
      .map(({ Id, Name, Created, State, Config }) => ({
        Id,
        Names: [Name],
        Created,
        State: State.Status,
        Labels: Config.Labels,
      }));
  }

  #create({ query, body: { HostConfig, ...asked } }) {
    const image = this.images.get(withTag(asked.Image));
    const Name = `/${query.name}`;
    if (!image) throw refuse(404, `No such image: ${asked.Image}`);
    if ([...this.containers.values()].some((other) => other.Name === Name))
      throw refuse(409, `Conflict. The container name "${Name}" is already in use by another container.`);
    const State = { Status: "created", Running: false, Pid: 0, ExitCode: 0, OOMKilled: false };
    const Config = { ...image.Config, ...asked };
    const Id = newId();
    const Created = Math.floor(Date.now() / 1000);
    this.containers.set(Id, {
      Id,
      Name,
      Image: image.Id,
      Created,
      State,
      Config,
      HostConfig,
      log: new FakeLog(Config.Tty),
    });
    return { Id };
  }

  async #onContainer(action, container, { query, body, reply }) {
    const { State, log, child, ended, ...shown } = container;
    switch (action) {
      case "json":
        return { ...shown, State };
      case "start":
        return startProcess(container);
      case "wait":
        reply.flushHeaders();
        await ended;
        return { StatusCode: State.ExitCode };
      case "kill":
        if (!State.Running) throw refuse(409, `Container ${shown.Id} is not running`);
        return void child.kill(query.signal);
      case "logs":
        return log.send(reply, Number(query.since ?? 0), query.follow === "true");
      case "exec": {
        const Id = newId();
        this.#execs.set(Id, { container, body, state: { Running: false, ExitCode: null, Pid: 0 } });
        return { Id };
      }
      case "rename":
        container.Name = `/${query.name}`;
        return undefined;
      case "update":
        return void Object.assign(container.HostConfig, body);
      default:
        killGroup(container);
        await ended;
        return void this.containers.delete(shown.Id);
    }
  }

  #startExec(request, socket) {
    const { container, body, state } = this.#execs.get(request.url.split("/").at(-2));
    const child = spawnIn(container, body.Cmd);
    Object.assign(state, { Running: true, Pid: child.pid });
    socket.on("error", () => {}).write("HTTP/1.1 101 UPGRADED\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n");
    socket.pipe(child.stdin.on("error", () => {}));
    for (const [number, stream] of [child.stdout, child.stderr].entries())
      stream.on("data", (bytes) => socket.write(body.Tty ? bytes : frame(number + 1, bytes)));
    child.on("close", (ExitCode) => {
      Object.assign(state, { Running: false, ExitCode });
      socket.end();
    });
  }
}

function spawnIn({ Config }, [program, ...args]) {
  const env = Object.fromEntries((Config.Env ?? []).map((pair) => pair.split(/=(.*)/s, 2)));
  return spawn(program, args, { env: { PATH: "/usr/bin:/bin", ...env }, detached: true });
}

async function startProcess(container) {
  const { State, Config, log } = container;
  const child = spawnIn(container, Config.Cmd);
  await once(child, "spawn").catch(() => {
    throw refuse(400, `OCI runtime create failed: exec: "${Config.Cmd[0]}": executable file not found in $PATH`);
  });
  Object.assign(State, { Status: "running", Running: true, Pid: child.pid });
  for (const [number, stream] of [child.stdout, child.stderr].entries())
    stream.on("data", (bytes) => log.add(number + 1, bytes));
  // The end of a container's first process is the end of all.
  child.on("exit", () => killGroup(container));
  container.child = child;
  container.ended = once(child, "close").then(([code, signal]) => {
    log.end();
    Object.assign(State, {
      Status: "exited",
      Running: false,
      Pid: 0,
      ExitCode: code ?? 128 + constants.signals[signal],
    });
  });
}

function killGroup({ child, State }) {
  try {
    if (State.Running) process.kill(-child.pid, "SIGKILL");
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}
