import { expect, test, vi } from "vitest";
import { acceptJob, admitJob, parseJob } from "../src/index.ts";

const jobWith = (body) =>
  parseJob(`job "j" {\ngroup "g" {\ntask "t" {\ndriver = "raw_exec"\nconfig { command = "x" }\n${body}\n}\n}\n}`);
const features = { drivers: ["raw_exec"], blocks: ["task.template", "task.vault", "task.secret"] };
const template = 'template {\ndestination = "f"\ndata = "{{ key `a` }}"\n}';

test("templates are judged by the caller's check, which loads only for a job that has one", async () => {
  const loadTemplateCheck = vi.fn(async () => ({ DestPath }) => [`${DestPath} is wrong.`]);
  const lazy = { features: { ...features, loadTemplateCheck } };
  await admitJob(jobWith(""), lazy);
  expect(loadTemplateCheck).not.toHaveBeenCalled();
  await expect(admitJob(jobWith(template), lazy)).rejects.toThrow('task "t": f is wrong.');
  expect(acceptJob(jobWith(template), { features: { ...features, checkTemplate: () => [] } }).ID).toBe("j");
  expect(() => acceptJob(jobWith(template), { features })).toThrow(/directive .* is not supported/);
});

const secret = (provider, more = "", name = "db", path = "a/${NOMAD_JOB_ID}") =>
  `secret "${name}" {\nprovider = "${provider}"\npath = "${path}"\n${more}\n}\n`;

test("Vault and Nomad's own providers of secrets are accepted", () => {
  const body = `vault {}\n${secret("vault", 'config { engine = "kv_v2" }')}${secret("nomad", "", "other")}`;
  expect(acceptJob(jobWith(body), { features }).ID).toBe("j");
});

test.each([
  ['vault { cluster = "east" }', /Vault cluster "east" is not supported/],
  ['vault { change_mode = "script" }', /must be one of noop, restart, signal/],
  [secret("aws"), /plugins are not supported/],
  [secret("vault"), /needs a "vault" block/],
  [secret("nomad", "", "a-b"), /letters, digits and underscores/],
  [secret("nomad", "", "db", "a(b)"), /no brackets or braces/],
  [secret("nomad", 'config { engine = "kv" }'), /has no setting "engine"/],
  [secret("nomad", 'env { A = "b" }'), /cannot have an "env" block/],
  [secret("nomad") + secret("nomad"), /"db" is used twice/],
])("%s is refused", (body, message) => {
  expect(() => acceptJob(jobWith(body), { features })).toThrow(message);
});
