import { jobPath, send } from "../api/client.ts";
import { useApi } from "../api/live.ts";
import type { Diff, Job } from "../api/records.ts";
import { Action } from "../parts/action.tsx";
import { Ago, Pending, Section, Status } from "../parts/layout.tsx";
import { Changes } from "./changes.tsx";

export function Versions({ job }: { job: Job }) {
  const loaded = useApi<{ Versions: Job[]; Diffs: Diff[] }>(jobPath(job, "/versions", { diffs: true }));
  if (!loaded.value) return <Pending of={loaded} />;
  const { Versions: versions, Diffs } = loaded.value;
  return versions.map(({ Version, Stable, SubmitTime }, place) => {
    const revert = () => send(jobPath(job, "/revert"), { JobVersion: Version, EnforcePriorVersion: job.Version });
    const action = Version !== job.Version && (
      <Action
        label={`Revert to ${Version}`}
        question={`Revert ${job.ID} to version ${Version}?`}
        done="The job is reverted."
        destroys
        run={revert}
      >
        <p>It is submitted as a new version, and tasks that differ are replaced.</p>
      </Action>
    );
    const diff = Diffs[place];
    return (
      <Section key={Version} title={`Version ${Version}`} actions={action}>
        <p class="about">
          {Version === job.Version && <Status word="current" tone="calm" />}
          {Stable && <span>stable</span>}
          <Ago nanoseconds={SubmitTime} />
        </p>
        {diff ? <Changes diff={diff} /> : <p class="soft">The oldest version that is kept.</p>}
      </Section>
    );
  });
}
