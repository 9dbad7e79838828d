import type { CheckResult } from "../../model/service.ts";
import { ApiClient } from "./api-client.ts";
import { type AllocationChoice, findAllocation } from "./find.ts";
import { localTime, printJson, printTable, type ViewOptions } from "./print.ts";
import type { ConnectionOptions } from "./settings.ts";

const SHOWN_OF_OUTPUT = 160;

export async function readChecks(api: ApiClient, id: string): Promise<Record<string, CheckResult>> {
  return (await api.get<Record<string, CheckResult> | null>(`client/allocation/${id}/checks`)) ?? {};
}

export async function showChecks(
  name: string,
  options: ConnectionOptions & ViewOptions & AllocationChoice,
): Promise<void> {
  const api = new ApiClient(options);
  const checks = await readChecks(api, (await findAllocation(api, name, options)).ID);
  return options.json ? printJson(checks) : printChecks(Object.values(checks), options);
}

export function printChecks(checks: readonly CheckResult[], { verbose }: ViewOptions): void {
  const line = (text: string): string =>
    text
      .replace(/\s+/g, " ")
      .trim()
      .slice(0, verbose ? undefined : SHOWN_OF_OUTPUT);
  const rows = checks.map(({ Service, Check, Task = "", Status, Output, LastFailure: last }) => {
    const earlier = last && `last failed at ${localTime(last.Timestamp * 1e9)}: ${line(last.Output)}`;
    return [Service, Check, Task, Status, Status === "success" ? (earlier ?? "") : line(Output)];
  });
  printTable(["Service", "Check", "Task", "Status", "Detail"], rows, "No checks are running");
}
