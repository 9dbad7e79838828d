import type { Deployment, Evaluation, GroupDeployment, PlacementFailure } from "../model/scheduler-records.ts";
import { mapValues, type WireStamps, wireStamps } from "./stamps.ts";
import { toDate } from "./tasks.ts";

type Unstamped<T> = Omit<T, "createdAtMs" | "modifiedAtMs"> & WireStamps;

/** `Reason` is ours: the same facts as a sentence, with the amounts. */
export type WireFailure = Omit<PlacementFailure, "reason"> & { readonly Reason: string };

export interface WireEvaluation extends Omit<Unstamped<Evaluation>, "waitUntilMs" | "FailedTGAllocs"> {
  readonly WaitUntil: Date | null;
  readonly FailedTGAllocs: Readonly<Record<string, WireFailure>> | null;
}

export interface WireDeployment extends Omit<Unstamped<Deployment>, "TaskGroups"> {
  readonly TaskGroups: Readonly<Record<string, GroupDeployment & { readonly RequireProgressBy: Date | null }>>;
}

export interface WireScalingPolicy {
  readonly ID: string;
  readonly Namespace: string;
  readonly Type: string;
  readonly Target: Readonly<Record<"Namespace" | "Job" | "Group", string>>;
  readonly Min: number;
  readonly Max: number;
  readonly Policy: unknown;
  readonly Enabled: boolean;
  readonly CreateIndex: number;
  readonly ModifyIndex: number;
}

export function wireEvaluation(evaluation: Evaluation): WireEvaluation {
  const { createdAtMs: _created, modifiedAtMs: _modified, waitUntilMs, ...fields } = evaluation;
  return {
    DeploymentID: "",
    BlockedEval: "",
    ...fields,
    ...wireStamps(evaluation),
    WaitUntil: toDate(waitUntilMs || undefined),
    FailedTGAllocs: wireFailures(evaluation.FailedTGAllocs),
  };
}

export function wireFailures(failures: Evaluation["FailedTGAllocs"]): Record<string, WireFailure> | null {
  if (!failures || Object.keys(failures).length === 0) return null;
  return mapValues(failures, ({ reason, ...metric }) => ({ ...metric, Reason: reason }));
}

export function wireDeployment(deployment: Deployment): WireDeployment {
  const { createdAtMs: _created, modifiedAtMs: _modified, ...fields } = deployment;
  return {
    ...fields,
    ...wireStamps(deployment),
    TaskGroups: mapValues(deployment.TaskGroups, ({ requireProgressByMs, priorVersion: _prior, ...group }) => ({
      AutoPromote: false,
      DesiredCanaries: 0,
      PlacedCanaries: null,
      Promoted: false,
      ...group,
      RequireProgressBy: toDate(requireProgressByMs || undefined),
    })),
  };
}
