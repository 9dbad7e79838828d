import { createReadStream } from "node:fs";
import { fingerprintHost, nodeAttributes, parseMountinfo, resolveLayout } from "@cgwarden/fingerprint";
import { messageOf } from "../model/errors.ts";
import { MIB } from "../model/units.ts";
import type { FingerprintOptions } from "./commands/fingerprint.ts";
import { cgroupRows, layoutRows } from "./shared/host-rows.ts";
import { formatTable, paint } from "./shared/terminal.ts";

/** The kernel allows 100,000 mounts, of about 200 bytes each. */
const LARGEST_TABLE_BYTES = 32 * MIB;

export async function describeHost({ json, mountinfo }: FingerprintOptions): Promise<string> {
  if (mountinfo !== undefined) {
    const layout = resolveLayout(await readMountTable(mountinfo));
    return json ? toJson(layout) : formatTable(layoutRows(layout));
  }
  const host = fingerprintHost();
  const attributes = nodeAttributes(host);
  if (json) return toJson({ ...host, attributes });
  const missing = host.missingControllers.map(({ problem }) => ["Missing", problem]);
  const assumed =
    host.cpu.speedSource === "assumed" ? [["CPU speed", "not shown by this host; set cpu_total_compute"]] : [];
  const summary = formatTable([...cgroupRows(host), ...missing, ...assumed]);
  return `${summary}\n${paint("bold", "Attributes")}\n${formatTable(Object.entries(attributes))}`;
}

function toJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

async function readMountTable(path: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > LARGEST_TABLE_BYTES) throw new Error(`it is larger than ${LARGEST_TABLE_BYTES / MIB} MiB`);
    }
  } catch (error) {
    throw new Error(`Cannot read the mount table ${JSON.stringify(path)}: ${messageOf(error)}`, { cause: error });
  }
  const bytes = Buffer.concat(chunks);
  // PowerShell redirects output as UTF-16.
  const text = bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf16le" : "utf8");
  if (parseMountinfo(text).length > 0) return text;
  throw new Error(
    `${JSON.stringify(path)} has no line in the format of /proc/self/mountinfo. ` +
      "/proc/mounts and the output of mount will not do, as they lack the parent ids.",
  );
}
