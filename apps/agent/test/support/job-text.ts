export const NO_RETRIES = `
  restart {
    attempts = 0
    mode     = "fail"
  }
  reschedule {
    attempts  = 0
    unlimited = false
  }`;

/** A `raw_exec` task that runs `script` in a shell. */
export function shellTask(name, script, { body = "", config = "" } = {}) {
  return `
  task "${name}" {
    driver = "raw_exec"
    config {
      command = "/bin/sh"
      args    = ["-c", ${JSON.stringify(script)}]
      ${config}
    }
    ${body}
  }`;
}

export function jobOf(type, ...groups) {
  const blocks = groups.map((body, index) => `group "g${index}" {\n${body}\n}`);
  return `job "test" {\ntype = "${type}"\n${blocks.join("\n")}\n}\n`;
}
