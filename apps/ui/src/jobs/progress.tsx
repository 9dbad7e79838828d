import { jobPath, send } from "../api/client.ts";
import { useApi } from "../api/live.ts";
import type { Deployment, Evaluation, Failures, Job } from "../api/records.ts";
import { Action } from "../parts/action.tsx";
import { Meter, Section, Status } from "../parts/layout.tsx";
import { awaitsPromotion } from "./trouble.ts";

export function Unplaced({ failures }: { failures: Failures | undefined }) {
  return Object.entries(failures ?? {}).map(([group, { Reason }]) => (
    <p key={group} class="callout warn">
      <strong>The group {group} cannot be placed.</strong> {Reason}
    </p>
  ));
}

/** Why anything of the job has not started. Evaluations come newest first. */
export function Waits({ job }: { job: Job }) {
  const { value: evaluations = [] } = useApi<Evaluation[]>(jobPath(job, "/evaluations"));
  const isBlocked = evaluations.some(({ Status }) => Status === "blocked");
  const [next] = evaluations
    .flatMap(({ Status, WaitUntil }) => (Status === "pending" && WaitUntil ? WaitUntil : []))
    .sort();
  return (
    <>
      {isBlocked && <Unplaced failures={evaluations.find(({ FailedTGAllocs }) => FailedTGAllocs)?.FailedTGAllocs} />}
      {next && (
        <p class="callout warn">
          <strong>An allocation waits to be replaced.</strong> Its reschedule delay ends at{" "}
          {new Date(next).toLocaleString()}.
        </p>
      )}
    </>
  );
}

export function DeploymentCard({ job }: { job: Job }) {
  const { value: deployment } = useApi<Deployment | null>(jobPath(job, "/deployment"));
  if (!deployment) return null;
  const { ID, Status: status, StatusDescription, JobVersion, TaskGroups } = deployment;
  const actions = (
    <>
      {awaitsPromotion(deployment) && (
        <Action
          label="Promote"
          question={`Promote version ${JobVersion}?`}
          done="The canaries are promoted."
          run={() => send(`deployment/promote/${ID}`, { All: true })}
        >
          <p>The older allocations are replaced.</p>
        </Action>
      )}
      {["running", "paused"].includes(status) && (
        <Action
          label="Fail"
          question="Fail this deployment?"
          done="The deployment is marked as failed."
          destroys
          run={() => send(`deployment/fail/${ID}`)}
        >
          <p>It goes no further. With auto_revert, the job returns to its last stable version.</p>
        </Action>
      )}
    </>
  );
  return (
    <Section title={`Deployment of version ${JobVersion}`} actions={actions}>
      <p class="about">
        <Status word={status} />
        <span>{StatusDescription}</span>
      </p>
      {Object.entries(TaskGroups).map(
        ([name, { DesiredTotal, DesiredCanaries, PlacedAllocs, HealthyAllocs, UnhealthyAllocs }]) => {
          const counts = [
            `${HealthyAllocs} of ${DesiredTotal} healthy`,
            `${PlacedAllocs} placed`,
            UnhealthyAllocs && `${UnhealthyAllocs} unhealthy`,
            DesiredCanaries && `${DesiredCanaries} as canaries`,
          ];
          return (
            <Meter
              key={name}
              label={name}
              part={HealthyAllocs}
              whole={DesiredTotal}
              text={counts.filter(Boolean).join(", ")}
            />
          );
        },
      )}
    </Section>
  );
}
