import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { afterAll, expect, test } from "vitest";
import { describeHost } from "./fingerprint.ts";

const TABLE =
  "9 1 8:1 / / rw - xfs sda rw\n10 9 0:7 / /c\\012g rw - cgroup none rw,cpu,cpuacct\n11 9 0:8 / /u rw - cgroup2 none rw\n";
const folder = mkdtempSync(`${tmpdir()}/fingerprint-`);
afterAll(() => rmSync(folder, { recursive: true }));

function describeFile(content, json = true) {
  writeFileSync(`${folder}/table`, content);
  return describeHost({ json, mountinfo: `${folder}/table` });
}

test.each([
  ["as it is", TABLE],
  ["with a BOM and CRLF", `\uFEFF${TABLE.replaceAll("\n", "\r\n")}`],
  ["as UTF-16", Buffer.from(`\uFEFF${TABLE}`, "utf16le")],
])("a mount table saved %s gives its layout and nothing about this host", async (_, content) => {
  const controllers = { cpu: "/c\ng", cpuacct: "/c\ng" };
  expect(JSON.parse(await describeFile(content))).toEqual({ layout: "hybrid", unified: "/u", controllers, hidden: [] });
});

test("a newline in a mount point stays within its row", async () => {
  expect(await describeFile(TABLE, false)).toBe("Layout    hybrid\nv2 mount  /u\nv1 mount  /c\\x0ag (cpu, cpuacct)\n");
});

test.each(["", "cgroup2 /sys/fs/cgroup cgroup2 rw,relatime 0 0\n"])(
  "%j is refused, not called a host without cgroups",
  async (text) => {
    await expect(describeFile(text)).rejects.toThrow(/no line in the format of \/proc\/self\/mountinfo/);
  },
);

test("a missing file and an endless one are refused", async () => {
  await expect(describeHost({ mountinfo: `${folder}/none` })).rejects.toThrow(/Cannot read .*ENOENT/);
  await expect(describeHost({ mountinfo: "/dev/zero" })).rejects.toThrow(/larger than 32 MiB/);
});

test("this host's description has the node attributes", async () => {
  expect(JSON.parse(await describeHost({ json: true })).attributes["cpu.numcores"]).toMatch(/^[1-9]/);
  expect(await describeHost({})).toMatch(/^Layout +\w+\n.*\nunique\.hostname /s);
});
