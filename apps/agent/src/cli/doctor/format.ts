import { cgroupRows } from "../shared/host-rows.ts";
import { formatTable, paint, printable } from "../shared/terminal.ts";
import type { DeviceFilter } from "./device-filters.ts";
import type { Diagnosis, TreeReport } from "./diagnose.ts";
import type { Finding } from "./finding.ts";

/** The findings come last, where a terminal leaves them in view. */
export function formatDiagnosis({ host, trees, findings, notChecked }: Diagnosis): string {
  const sections = [
    formatTable(cgroupRows(host)),
    ...trees.map(formatTree),
    notChecked.map((reason) => `Not checked: ${printable(reason)}\n`).join(""),
    ...groupAlike(findings).map(formatFindings),
    `${conclude(findings)}\n`,
  ];
  return sections.filter(Boolean).join("\n");
}

function formatTree({ parent, version, tasks }: TreeReport): string {
  const heading = paint("bold", `${printable(parent)} (v${version}): ${count(tasks.length, "task cgroup")}`);
  const rows = tasks.map(({ name, processes, reservedCores, devices }) => [
    name,
    `${processes.length}`,
    reservedCores || "-",
    devices === null ? "unknown" : devices.map(formatFilter).join("; ") || "unrestricted",
  ]);
  return `${heading}\n${rows.length > 0 ? formatTable([["Task", "Processes", "Reserved", "Devices"], ...rows]) : ""}`;
}

function formatFilter({ program, summary }: DeviceFilter): string {
  if (!program) return summary;
  return `${[program.inherited && "inherited", "program", program.id, program.name].filter(Boolean).join(" ")} ${summary}`;
}

/** Findings with one remedy are told together. */
function groupAlike(findings: readonly Finding[]): [Finding, ...Finding[]][] {
  const groups = new Map<string, [Finding, ...Finding[]]>();
  for (const finding of findings) {
    const key = `${finding.severity} ${finding.id} ${finding.remedy}`;
    const group = groups.get(key);
    if (group) group.push(finding);
    else groups.set(key, [finding]);
  }
  return [...groups.values()];
}

function formatFindings(group: readonly [Finding, ...Finding[]]): string {
  const [{ severity, id, remedy }] = group;
  const heading = severity === "problem" ? paint("red", `Problem: ${id}`) : paint("yellow", `Warning: ${id}`);
  const lines = [...group.map(({ message }) => `- ${message}`), `Remedy: ${remedy}`];
  return `${heading}\n${lines.map((line) => `  ${printable(line)}\n`).join("")}`;
}

function conclude(findings: readonly Finding[]): string {
  const problems = findings.filter(({ severity }) => severity === "problem").length;
  if (findings.length === 0) return paint("green", "No problems found.");
  return `${count(problems, "problem")}, ${count(findings.length - problems, "warning")}.`;
}

function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}
