import { useEffect, useRef, useState } from "preact/hooks";
import { go, jobLink } from "../address.ts";
import { jobPath, messageOf, send } from "../api/client.ts";
import type { Diff, Failures, JobRef } from "../api/records.ts";
import { Heading, Problem, Section } from "../parts/layout.tsx";
import { Changes } from "./changes.tsx";
import { Unplaced } from "./progress.tsx";

interface Plan {
  Job: JobRef;
  Submission: { Source: string; Variables: string; Format: string };
  JobModifyIndex: number;
  Diff: Diff;
  FailedTGAllocs: Failures;
  Warnings: string;
}

const DRAFT_KEY = "cgwarden.draft";
const LARGEST_FILE = 4 * 2 ** 20;

async function planOf(Source: string, Variables: string): Promise<Plan> {
  const Job = await send<JobRef>("jobs/parse", { JobHCL: Source, Variables, Canonicalize: true });
  const Submission = { Source, Variables, Format: Source.trimStart().startsWith("{") ? "json" : "hcl2" };
  return { ...(await send<Plan>(jobPath(Job, "/plan"), { Job, Diff: true })), Job, Submission };
}

/** The index makes the agent refuse, if somebody has changed the job since the plan. */
async function run({ Job, Submission, JobModifyIndex }: Plan): Promise<undefined> {
  await send(jobPath(Job), { Job, Submission, EnforceIndex: true, JobModifyIndex });
  sessionStorage.removeItem(DRAFT_KEY);
  go(jobLink(Job));
}

export function RunJob() {
  const [source, setSource] = useState(sessionStorage.getItem(DRAFT_KEY) ?? "");
  const [variables, setVariables] = useState("");
  const [{ plan, problem, isBusy }, setState] = useState<{ plan?: Plan; problem?: string; isBusy?: boolean }>({});
  const attempt = async (work: () => Promise<Plan | undefined>): Promise<void> => {
    if (isBusy) return;
    setState({ plan, isBusy: true });
    setState(
      await work().then(
        (plan) => ({ plan }),
        (error: unknown) => ({ problem: messageOf(error) }),
      ),
    );
  };
  const edit = (text: string): void => {
    setSource(text);
    sessionStorage.setItem(DRAFT_KEY, text);
  };
  const choose = async (file: File | undefined): Promise<void> => {
    if (file && file.size > LARGEST_FILE)
      setState({ problem: `${file.name} is over the limit of 4 MiB for a job file.` });
    else if (file) edit(await file.text());
  };
  const result = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (plan) result.current?.scrollIntoView({ block: "nearest" });
  }, [plan]);
  const isCurrent = plan?.Submission.Source === source && plan.Submission.Variables === variables;
  return (
    <>
      <Heading title="Run a job" about="Nothing changes until you have seen the plan." />
      <form
        class="card fields"
        onSubmit={(event) => {
          event.preventDefault();
          void attempt(() => planOf(source, variables));
        }}
      >
        <label>
          Job file, in HCL or JSON
          <textarea
            rows={16}
            spellcheck={false}
            required
            value={source}
            onInput={({ currentTarget }) => edit(currentTarget.value)}
          />
        </label>
        <label>
          Or choose a file
          <input type="file" onChange={({ currentTarget }) => choose(currentTarget.files?.[0])} />
        </label>
        <label>
          Variables, as in a var file
          <textarea
            rows={2}
            spellcheck={false}
            value={variables}
            onInput={({ currentTarget }) => setVariables(currentTarget.value)}
          />
        </label>
        <Problem text={problem} />
        <div class="row">
          <button type="submit" class={isCurrent ? undefined : "primary"} aria-disabled={isBusy}>
            Plan
          </button>
        </div>
      </form>
      <div ref={result} aria-live="polite">
        {isCurrent && (
          <Section
            title={`Plan for ${plan.Job.ID}`}
            actions={
              <button type="button" class="primary" aria-disabled={isBusy} onClick={() => attempt(() => run(plan))}>
                Run
              </button>
            }
          >
            {plan.Diff.TaskGroups?.map(({ Name, Updates }) => {
              const counts = Object.entries(Updates ?? {}).flatMap(([what, count]) =>
                count ? `${count} ${what}` : [],
              );
              return (
                <p key={Name}>
                  <strong>{Name}</strong>: {counts.join(", ") || "no allocation changes"}
                </p>
              );
            })}
            <Unplaced failures={plan.FailedTGAllocs} />
            {plan.Warnings && <p class="callout warn">{plan.Warnings}</p>}
            {plan.Diff.Type === "Added" ? <p class="soft">This is a new job.</p> : <Changes diff={plan.Diff} />}
          </Section>
        )}
      </div>
    </>
  );
}
