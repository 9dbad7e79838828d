import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "node:tls";
import { freePorts, run, start, tempDir } from "@cgwarden/vm/host";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { issue } from "../support/certificates.ts";

vi.setConfig({ testTimeout: 90_000 });
const authority = issue("authority");
const [first, second] = [issue("first", authority), issue("second", authority)];
const FILES = { "1.pem": first.cert, "1.key": first.key, "2.pem": second.cert, "2.key": second.key };

function writeConfig(folder, { cert = "1", key = cert, more = "" }) {
  const tls = `tls {\nhttp = true\ncert_file = "${folder}/${cert}.pem"\nkey_file = "${folder}/${key}.key"\n}`;
  writeFileSync(join(folder, "agent.hcl"), `data_dir = "${folder}/data"\n${tls}\n${more}\n`);
}

test("SIGHUP takes up a new log level and certificate, and keeps the old ones if the new are wrong", async () => {
  const folder = tempDir(FILES);
  const [port] = await freePorts(1);
  const fixed = `ports { http = ${port} }\nplugin "raw_exec" {\nconfig { enabled = true }\n}`;
  writeFileSync(join(folder, "fixed.hcl"), fixed);
  writeConfig(folder, {});
  const agent = start([process.execPath, inject("cli"), "agent", "--no-cgroups", "--config", folder]);
  onTestFinished(async () => void (await agent.stop()));
  async function reload(settings, outcome) {
    writeConfig(folder, settings);
    process.kill(agent.pid, "SIGHUP");
    await agent.waitForOutput(outcome);
  }
  async function presented() {
    const socket = connect({ host: "127.0.0.1", port, ca: authority.cert });
    await once(socket, "secureConnect");
    const { CN } = socket.getPeerCertificate().subject;
    await socket.end("GET /v1/jobs HTTP/1.0\r\n\r\n").toArray();
    return CN;
  }
  await agent.waitForOutput(/agent ready/);

  await reload({ cert: "2", key: "1", more: 'log_level = "debug"' }, /old one stays.*cannot use the certificate/);
  await reload({ cert: "2", more: "log_level = " }, /old one stays.*agent\.hcl/);
  expect(await presented()).toBe("first");
  expect(agent.output()).not.toContain("[DEBUG]");

  await reload({ cert: "2", more: 'log_level = "debug"\ndatacenter = "far"' }, /reloaded the configuration/);
  expect(agent.output()).toMatch(/only when the agent restarts.*settings=datacenter\n/);
  expect(await presented()).toBe("second");
  await agent.waitForOutput(/\[DEBUG]/);
});

test.each([
  [{}, 0, "Configuration is valid!"],
  [{ key: "2" }, 2, "cannot use the certificate"],
  [{ more: 'log_level = "loud"' }, 2, "agent.hcl:7"],
])("config validate of %j exits with %i", async (settings, status, said) => {
  const folder = tempDir(FILES);
  writeConfig(folder, settings);
  const { code, output } = await run([process.execPath, inject("cli"), "config", "validate", folder]);
  expect([code, output]).toEqual([status, expect.stringContaining(said)]);
});
