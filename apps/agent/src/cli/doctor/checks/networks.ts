import { bridgeProblem, networkProblem, readNetworks } from "../../../cni/installation.ts";
import type { NetworkConfig } from "../../../config/network-settings.ts";
import type { Diagnosis } from "../diagnose.ts";
import type { Finding } from "../finding.ts";

/** Adds each network mode that the host lacks something for. */
export function withNetworks(diagnosis: Diagnosis, config: NetworkConfig): Diagnosis {
  const { networks, unreadable } = readNetworks(config);
  const verdicts = [
    ["bridge", bridgeProblem(config)] as const,
    ...[...networks].map(([name, network]) => [`cni/${name}`, networkProblem(network, config)] as const),
  ];
  const unavailable = verdicts.flatMap(([mode, problem]): Finding[] => {
    if (!problem) return [];
    const [lack, wayOut] = [problem.slice(0, problem.lastIndexOf("; ")), problem.split("; ").at(-1)];
    const message = `no job can have the network mode "${mode}", as ${lack}`;
    const remedy = `${wayOut}, and restart the agent`;
    return [{ id: "missing-cni-plugins", severity: "warning", subject: mode, message, remedy }];
  });
  const broken = [...unreadable].map(
    ([path, problem]): Finding => ({
      ...{ id: "bad-cni-config", severity: "warning", subject: path },
      message: `cannot read ${path}: ${problem}`,
      remedy: "mend or remove it, and restart the agent",
    }),
  );
  return { ...diagnosis, findings: [...diagnosis.findings, ...unavailable, ...broken] };
}
