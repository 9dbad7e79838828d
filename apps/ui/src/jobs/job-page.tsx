import { jobLink, taskLink, useParameter } from "../address.ts";
import { jobPath } from "../api/client.ts";
import { useApi } from "../api/live.ts";
import type { Allocation, Job, JobRef } from "../api/records.ts";
import { shortId } from "../format.ts";
import { Ago, Empty, Heading, Pending, Section, Status, Tabs } from "../parts/layout.tsx";
import { Search, Table, useMatcher } from "../parts/table.tsx";
import { JobActions } from "./job-actions.tsx";
import { Launches } from "./job-list.tsx";
import { DeploymentCard, Waits } from "./progress.tsx";
import { Services } from "./services.tsx";
import { allocationTrouble, gravity, kindOf, statusOf } from "./trouble.ts";
import { Versions } from "./versions.tsx";

export function JobPage({ at, isLocal }: { at: JobRef; isLocal: boolean }) {
  const loaded = useApi<Job>(jobPath(at));
  const { value: allocations } = useApi<Allocation[]>(jobPath(at, "/allocations"));
  const job = loaded.value;
  if (!job) {
    return (
      <>
        <Heading title={at.ID} />
        {loaded.refusal?.status === 404 ? (
          <Empty>
            There is no such job here. It may have been purged: see the <a href="/ui/jobs">jobs</a>.
          </Empty>
        ) : (
          <Pending of={loaded} />
        )}
      </>
    );
  }
  const { Periodic, ParentID, Namespace } = job;
  const running = allocations?.filter(({ ClientStatus }) => ClientStatus === "running") ?? [];
  const isParent = /periodic|parameterized/.test(kindOf(job));
  const about = (
    <>
      <Status word={statusOf(job, running.length)} />
      <span>{kindOf(job)}</span>
      <span>version {job.Version}</span>
      {job.Name !== job.ID && <span>{job.Name}</span>}
      {Namespace !== "default" && <span>in {Namespace}</span>}
      {isParent && Periodic && (
        <span>
          <code>{Periodic.Specs?.join("; ") || Periodic.Spec}</code> {Periodic.TimeZone || "UTC"}
        </span>
      )}
      {ParentID && isLocal && (
        <span>
          launched by <a href={jobLink({ ID: ParentID, Namespace })}>{ParentID}</a>
        </span>
      )}
    </>
  );
  const Overview = isParent ? (
    <Launches
      parent={job}
      empty={`Nothing has been launched lately. Press ${job.ParameterizedJob ? "Dispatch" : "Launch now"} to start a run.`}
    />
  ) : (
    <>
      {isLocal && <Waits job={job} />}
      {isLocal && <DeploymentCard job={job} />}
      <Allocations allocations={allocations} />
    </>
  );
  return (
    <>
      <Heading title={job.ID} about={about}>
        {isLocal && <JobActions {...{ job, running, isParent }} />}
      </Heading>
      <Tabs
        views={{
          Overview,
          ...(isLocal && { Versions: <Versions job={job} /> }),
          Services: <Services {...{ job, running, isLocal }} />,
        }}
      />
    </>
  );
}

const isLive = ({ ClientStatus }: Allocation): number => Number(["pending", "running"].includes(ClientStatus));

function Allocations({ allocations }: { allocations: Allocation[] | undefined }) {
  const [matches, wanted] = [useMatcher(), useParameter("q")];
  const rows = (allocations ?? [])
    .map((allocation) => ({ ...allocation, trouble: allocationTrouble(allocation) }))
    .filter((one) => matches(one.ID, one.Name, one.ClientStatus, one.trouble?.text))
    .sort(
      (one, other) =>
        gravity(other.trouble) - gravity(one.trouble) ||
        isLive(other) - isLive(one) ||
        other.CreateIndex - one.CreateIndex ||
        (one.Name < other.Name ? -1 : 1),
    );
  const none = wanted
    ? "No allocation matches. Try a shorter search."
    : "It has no allocations. Scale it up or start it, unless a reason is given above.";
  return (
    <Section title="Allocations" actions={<Search label="Search allocations" />}>
      <Table
        name="allocations"
        rows={rows}
        keyOf={({ ID }) => ID}
        empty={allocations ? none : "Loading…"}
        columns={{
          ID: ({ ID }) => (
            <a href={taskLink(ID)}>
              <code>{shortId(ID)}</code>
            </a>
          ),
          Group: ({ Name, JobID, DeploymentStatus }) => (
            <>
              {Name.slice(JobID.length + 1)}
              {DeploymentStatus?.Canary && <span class="soft"> canary</span>}
            </>
          ),
          State: ({ trouble, ClientStatus }) => <Status word={trouble?.text ?? ClientStatus} tone={trouble?.tone} />,
          "Version?": ({ JobVersion }) => JobVersion,
          "Restarts?": ({ TaskStates }) =>
            Object.values(TaskStates ?? {}).reduce((sum, task) => sum + task.Restarts, 0),
          "Created?": ({ CreateTime }) => <Ago nanoseconds={CreateTime} />,
        }}
      />
    </Section>
  );
}
