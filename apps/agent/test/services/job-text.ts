/** In these, `;` outside the command stands for a line break. */
export function block(name: string, ...lines: string[]): string {
  return `${name} {\n${lines.join("\n").replaceAll(";", "\n")}\n}\n`;
}

export function check(type: string, ...lines: string[]): string {
  const path = type === "http" && !lines.join().includes("path =") ? 'path = "/"' : "";
  return block("check", `type = "${type}";interval = "1s";timeout = "1s"`, path, ...lines);
}

export function service(provider: string, name: string, ...lines: string[]): string {
  return block("service", `provider = "${provider}";name = "${name}"`, ...lines);
}

export interface JobParts {
  readonly name?: string;
  readonly group?: string;
  readonly task?: string;
  readonly argv?: readonly string[];
  readonly update?: string;
}

/** One group `g` with the port `http`, and one task `t`. */
export function jobText({
  name = "web",
  group = "",
  task = "",
  argv = ["sleep", "600"],
  update = "",
}: JobParts): string {
  const [command, ...args] = argv;
  const strategy = update.includes("min_healthy_time") ? update : `min_healthy_time = "100ms";${update}`;
  return `job "${name}" {
    group "g" {
      ${block("update", strategy)}
      ${group.includes("network {") ? "" : block("network", 'port "http" {}')}
      ${group}
      task "t" {
        driver = "raw_exec"
        config {
          command = ${JSON.stringify(command)}
          args    = ${JSON.stringify(args)}
        }
        ${block("resources", "cpu = 10;memory = 32")}
        ${task}
      }
    }
  }`;
}

/** Serves `text` on the port `http`, and answers its `/health` with `healthCode`. */
export function webServer(text: string, healthCode = 200): string[] {
  const answer = `(request, reply) => reply.writeHead(request.url === "/health" ? ${healthCode} : 200).end("${text} " + process.env.NOMAD_ALLOC_INDEX)`;
  return [
    process.execPath,
    "-e",
    `require("http").createServer(${answer}).listen(process.env.NOMAD_PORT_http, "127.0.0.1")`,
  ];
}
