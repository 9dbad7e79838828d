import type { ComponentChildren } from "preact";
import { jobLink, useParameter } from "../address.ts";
import { get, withQuery } from "../api/client.ts";
import { useLoaded } from "../api/live.ts";
import type { Allocation, Deployment, JobRef, JobStub } from "../api/records.ts";
import { Ago, Heading, Pending, Section, Status } from "../parts/layout.tsx";
import { Search, Table, useMatcher } from "../parts/table.tsx";
import { allocationTrouble, gravity, jobTrouble, kindOf, statusOf, sumOf, type Trouble } from "./trouble.ts";

type Row = JobStub & { trouble: Trouble | undefined };

/** Only these may be in trouble, and they are few. */
const SUSPECTS = `DesiredStatus == "run" and NextAllocation == "" and ClientStatus != "complete" and
  (ClientStatus == "failed" or DeploymentStatus.Healthy == false or (any TaskStates as name, task { task.Restarts != 0 }))`;

async function loadRows(signal: AbortSignal, scope: { namespace: string }, prefix = ""): Promise<Row[]> {
  const [jobs, suspects, deployments] = await Promise.all([
    get<JobStub[]>(withQuery("jobs", { ...scope, prefix }), signal),
    get<Allocation[]>(withQuery("allocations", { ...scope, filter: SUSPECTS }), signal),
    get<Deployment[]>(withQuery("deployments", scope), signal),
  ]);
  const latest = new Map(deployments.map((one) => [one.JobCreateIndex, one]));
  const troubles = new Map<string, { trouble: Trouble; index: number }>();
  for (const allocation of suspects) {
    const trouble = allocationTrouble(allocation);
    if (trouble)
      troubles.set(`${allocation.Namespace}/${allocation.JobID}`, { trouble, index: allocation.CreateIndex });
  }
  return jobs.map((job) => {
    const found = troubles.get(`${job.Namespace}/${job.ID}`);
    // What a purged job of the same name has left is not this one's.
    const own = found && found.index >= job.CreateIndex ? found.trouble : undefined;
    return { ...job, trouble: jobTrouble(job, own, latest.get(job.CreateIndex)) };
  });
}

const REFRESH = { everyMs: 30_000, onEvents: true };

export function JobList({ isLocal }: { isLocal: boolean }) {
  const jobs = useLoaded("jobs", (signal) => loadRows(signal, { namespace: "*" }), REFRESH);
  const [matches, wanted] = [useMatcher(), useParameter("q")];
  const newest = new Map(
    jobs.value
      ?.toSorted((one, other) => one.CreateIndex - other.CreateIndex)
      .map((job) => [`${job.Namespace}/${job.ParentID}`, job]),
  );
  const isShown = (job: Row): boolean => {
    if (wanted)
      return matches(
        job.ID,
        job.Name,
        job.Namespace,
        statusOf(job, sumOf(job, "Running")),
        kindOf(job),
        job.trouble?.text,
      );
    // Launches are on their parent's page, but for a latest one in trouble.
    return !job.ParentID || !isLocal || Boolean(job.trouble && newest.get(`${job.Namespace}/${job.ParentID}`) === job);
  };
  const rows = jobs.value
    ?.filter(isShown)
    .sort(
      (one, other) =>
        gravity(other.trouble) - gravity(one.trouble) ||
        Number(one.Status === "dead") - Number(other.Status === "dead"),
    );
  const first = isLocal ? (
    <>
      No jobs yet. <a href="/ui/run">Run a job file</a> here, or with <code>cgwarden job run FILE</code>.
    </>
  ) : (
    "Nomad's servers have placed nothing on this node. Submit jobs to them."
  );
  return (
    <>
      <Heading
        title="Jobs"
        about={!isLocal && "Those that Nomad's servers have placed on this node. Change them there."}
      >
        <Search label="Search jobs" />
        {isLocal && (
          <a class="button primary" href="/ui/run">
            Run a job
          </a>
        )}
      </Heading>
      <div class="card">
        {rows ? (
          <Jobs name="jobs" rows={rows} empty={wanted ? "No job matches. Try a shorter search." : first} />
        ) : (
          <Pending of={jobs} />
        )}
      </div>
    </>
  );
}

export function Launches({ parent: { ID, Namespace }, empty }: { parent: JobRef; empty: string }) {
  const jobs = useLoaded(ID, (signal) => loadRows(signal, { namespace: Namespace }, `${ID}/`), REFRESH);
  const rows = jobs.value
    ?.filter(({ ParentID }) => ParentID === ID)
    .sort((one, other) => other.CreateIndex - one.CreateIndex);
  return (
    <Section title="Launches">
      {rows ? <Jobs name="launches" rows={rows} empty={empty} /> : <Pending of={jobs} />}
    </Section>
  );
}

function Jobs(props: { name: string; rows: Row[]; empty: ComponentChildren }) {
  return (
    <Table
      {...props}
      keyOf={jobLink}
      columns={{
        Job: (job) => (
          <>
            <a href={jobLink(job)}>{job.ID}</a>
            {job.Namespace !== "default" && <span class="soft"> in {job.Namespace}</span>}
          </>
        ),
        State: (job) => (
          <Status word={job.trouble?.text ?? statusOf(job, sumOf(job, "Running"))} tone={job.trouble?.tone} />
        ),
        Running: (job) => sumOf(job, "Running"),
        "Type?": kindOf,
        "Submitted?": (job) => <Ago nanoseconds={job.SubmitTime} />,
      }}
    />
  );
}
