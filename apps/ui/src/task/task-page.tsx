import { address, go, here, jobLink, useParameter } from "../address.ts";
import { get, send, withQuery } from "../api/client.ts";
import { useApi, useLoaded } from "../api/live.ts";
import type { Allocation, Job, TaskState } from "../api/records.ts";
import { explain } from "../figures/explain.ts";
import { type History, KEPT_MS } from "../figures/history.ts";
import { counted, shortId } from "../format.ts";
import { Action } from "../parts/action.tsx";
import { Empty, Heading, Pending, Status, Tabs } from "../parts/layout.tsx";
import { Table } from "../parts/table.tsx";
import { Files } from "./files.tsx";
import { Logs } from "./logs.tsx";
import { Metrics } from "./metrics.tsx";
import { Terminal } from "./terminal.tsx";

export function TaskPage({ id, isLocal }: { id: string; isLocal: boolean }) {
  const loaded = useApi<Allocation & { Job: Job }>(`allocation/${encodeURIComponent(id)}`);
  const asked = useParameter("task");
  const allocation = loaded.value;
  const tasks =
    allocation?.Job.TaskGroups.find(({ Name }) => Name === allocation.TaskGroup)?.Tasks.map(({ Name }) => Name) ?? [];
  const task = tasks.includes(asked) ? asked : tasks[0];
  const history = useHistory(id, task);
  if (!allocation || !task) {
    return (
      <>
        <Heading title={`Allocation ${shortId(id)}`} />
        {loaded.refusal?.status === 404 ? (
          <Empty>
            There is no such allocation here. It may have been collected: see the <a href="/ui/jobs">jobs</a>.
          </Empty>
        ) : (
          <Pending of={loaded} />
        )}
      </>
    );
  }
  const { JobID, Namespace, JobVersion, NextAllocation } = allocation;
  const state = allocation.TaskStates?.[task];
  const cause = explain(history.value ?? { nowMs: Date.now(), points: [] }, state);
  const isRunning = state?.State === "running";
  const about = (
    <>
      <Status word={state?.Failed ? "failed" : (state?.State ?? "pending")} />
      <span>
        <a href={jobLink({ ID: JobID, Namespace })}>{JobID}</a>, version {JobVersion}
      </span>
      <span>
        allocation <code>{shortId(id)}</code>
      </span>
      <span>{counted(state?.Restarts ?? 0, "restart")}</span>
      {NextAllocation && <a href={`/ui/allocations/${NextAllocation}${address.value.search}`}>its replacement</a>}
    </>
  );
  const key = `${id}/${task}`;
  return (
    <>
      <Heading title={`${JobID} / ${task}`} about={about}>
        {tasks.length > 1 && (
          <select
            aria-label="Task"
            value={task}
            onChange={({ currentTarget }) => go(here({ task: currentTarget.value }))}
          >
            {tasks.map((name) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
        )}
        {isRunning && (
          <Action
            label="Restart"
            question={`Restart ${task}?`}
            done="The task is restarted."
            destroys
            run={() => send(`client/allocation/${id}/restart`, { TaskName: task })}
          >
            <p>It is stopped and started again, in the same allocation.</p>
          </Action>
        )}
        {isLocal && allocation.DesiredStatus === "run" && isRunning && (
          <Action
            label="Replace"
            question="Replace this allocation?"
            done="The allocation is stopping."
            destroys
            run={() => send(`allocation/${id}/stop`)}
          >
            <p>All of its tasks are stopped, and a new allocation takes its place.</p>
          </Action>
        )}
      </Heading>
      {cause && (
        <p class={`callout cause ${cause.tone}`}>
          <strong>{cause.sentence}</strong> {cause.advice}
        </p>
      )}
      <Tabs
        views={{
          Charts: <Metrics key={key} history={history} state={state} />,
          Events: <Events state={state} />,
          Logs: <Logs key={key} id={id} task={task} />,
          Files: <Files id={id} />,
          Terminal: <Terminal key={key} {...{ id, task, isRunning }} />,
        }}
      />
    </>
  );
}

function useHistory(id: string, task: string | undefined) {
  const load = async (signal: AbortSignal, last: History | undefined): Promise<History> => {
    const known = last?.points ?? [];
    const path = withQuery(`cgwarden/allocation/${id}/history`, { task: task ?? "", since: known.at(-1)?.atMs ?? 0 });
    const { nowMs, points } = await get<History>(path, signal);
    const all = [...known, ...points];
    return { nowMs, points: all.filter(({ atMs }) => atMs > (all.at(-1)?.atMs ?? 0) - KEPT_MS) };
  };
  return useLoaded(task && `${id}/${task}`, load, { everyMs: 1000 });
}

function Events({ state }: { state: TaskState | undefined }) {
  return (
    <div class="card">
      <Table
        name="events"
        rows={state?.Events.toReversed() ?? []}
        empty="Nothing has happened to it yet. Its job's page says why anything waits."
        columns={{
          Time: ({ Time }) => new Date(Time / 1e6).toLocaleString(),
          Event: ({ Type }) => <span class="words">{Type}</span>,
          Detail: ({ DisplayMessage }) => DisplayMessage,
        }}
      />
    </div>
  );
}
