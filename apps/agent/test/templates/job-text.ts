/** A `template` block whose `data` reaches the agent as it is here. In `more`, `;` stands for a line break. */
export function template(destination: string, data: string, more = ""): string {
  const text = JSON.stringify(data).replace(/([$%])\{/g, "$1$1{");
  const settings = [more, more.includes("splay") ? "" : 'splay = "0s"', more.includes("wait") ? "" : NO_WAIT];
  return `template {\ndestination = "${destination}"\n${data && `data = ${text}`}\n${settings.join(";").replaceAll(";", "\n")}\n}\n`;
}

const NO_WAIT = 'wait {;min = "0s";max = "0s";}';

/** Prints an item of the variable that every task of the job may read. */
export const item = (name: string, job = "web"): string =>
  `{{ with nomadVar "nomad/jobs/${job}" }}{{ .${name} }}{{ end }}`;
