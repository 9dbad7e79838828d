import { existsSync, mkdirSync, mkdtempSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { onTestFinished } from "vitest";
import { createFolders } from "../../src/allocdir/disk-folders.ts";
import { defaultTemplateConfig } from "../../src/config/template-settings.ts";
import { openLocal } from "../../src/control/local/control-plane.ts";
import { startRig } from "../services/support.ts";

export { soon } from "../services/support.ts";

/** A local node with real folders. Its imitated tasks note their signals and scripts; a script is `exit CODE` or `hang`. */
export async function startTemplateRig({ template = {}, consul = {} } = {}) {
  const dataDir = mkdtempSync(join(tmpdir(), "cgwarden-templates-"));
  onTestFinished(() => {
    const link = join(dataDir, "client/secrets");
    if (existsSync(link)) rmSync(readlinkSync(link), { recursive: true });
    rmSync(dataDir, { recursive: true });
  });
  mkdirSync(join(dataDir, "client"));
  const own = { heard: [], asked: [], outage: undefined };
  const open = async (context) => {
    const plane = await openLocal(context);
    const { workloads } = plane;
    const variable = (path, query) => {
      own.asked.push(path);
      return own.outage?.() ?? workloads.variable(path, query);
    };
    const spied = new Proxy(workloads, {
      get: (real, name) => (name === "variable" ? variable : real[name].bind(real)),
    });
    return { ...plane, workloads: spied };
  };
  const folders = createFolders(join(dataDir, "alloc"), {});
  const client = { template: { ...defaultTemplateConfig, ...template } };
  const rig = await startRig({ dataDir, folders, open, client, consul });
  const { start } = rig.host;
  rig.host.start = async (launch) => {
    const task = await start(launch);
    const { signal } = task;
    task.signal = async (name) => (/HUP|USR/.test(name) ? void own.heard.push(name) : signal(name));
    task.exec = async ({ argv }) => {
      own.heard.push(argv.join(" "));
      const exited = argv[0] === "hang" ? new Promise(() => {}) : Promise.resolve({ code: Number(argv[1]) });
      return { stdin: new PassThrough(), stdout: new PassThrough(), exited, kill: () => own.heard.push("killed") };
    };
    return task;
  };
  const ref = (Path) => ({ Namespace: "default", Path });
  const pathOf = (path, job = "web", index = 0) => join(folders.pathOf(rig.allocations(job)[index].ID), "t", path);
  return Object.assign(rig, {
    ...{ own, dataDir, pathOf },
    put: (items, path = "nomad/jobs/web") => rig.node.variables.put(ref(path), items),
    purge: (path = "nomad/jobs/web") => rig.node.variables.delete(ref(path)),
    file: (...where) => (existsSync(pathOf(...where)) ? readFileSync(pathOf(...where), "utf8") : undefined),
    starts: () => rig.host.runs.length,
  });
}
