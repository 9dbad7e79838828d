import { useState } from "preact/hooks";
import { go } from "../address.ts";
import { jobPath, send } from "../api/client.ts";
import type { Allocation, Job } from "../api/records.ts";
import { toBase64 } from "../base64.ts";
import { counted } from "../format.ts";
import { Action } from "../parts/action.tsx";

export function JobActions({ job, running, isParent }: { job: Job; running: Allocation[]; isParent: boolean }) {
  const stop = async (purge: boolean): Promise<void> => {
    await send(jobPath(job, "", { purge }), {}, "DELETE");
    if (purge) go("/ui/jobs");
  };
  const restart = async (): Promise<void> => {
    for (const { ID } of running) await send(`client/allocation/${ID}/restart`);
  };
  if (job.Stop) {
    return (
      <>
        {!job.ParentID && (
          <Action
            key="start"
            label="Start"
            question={`Start ${job.ID}?`}
            done="The job is starting."
            run={() => send(jobPath(job), { Job: { ...job, Stop: false } })}
          >
            <p>It runs again as it last was.</p>
          </Action>
        )}
        <Action
          key="purge"
          label="Purge"
          question={`Purge ${job.ID}?`}
          done="The job is purged."
          destroys
          run={() => stop(true)}
        >
          <p>The job and its versions are forgotten. This cannot be undone.</p>
        </Action>
      </>
    );
  }
  return (
    <>
      {isParent && job.ParameterizedJob && <Dispatch job={job} />}
      {isParent && !job.ParameterizedJob && (
        <Action
          label="Launch now"
          question={`Launch ${job.ID} now?`}
          done="It is launched."
          run={() => send(jobPath(job, "/periodic/force"))}
        >
          <p>Its schedule stays as it is.</p>
        </Action>
      )}
      {!isParent && !job.ParentID && <Scale job={job} />}
      {running.length > 0 && (
        <Action label="Restart" question={`Restart ${job.ID}?`} done="Its tasks are restarted." destroys run={restart}>
          <p>
            The tasks of {counted(running.length, "allocation")} are stopped and started, one allocation after another,
            with no wait for health.
          </p>
        </Action>
      )}
      <Action label="Stop" question={`Stop ${job.ID}?`} done="The job is stopping." destroys run={() => stop(false)}>
        <p>{isParent ? "Nothing more is launched." : "All of its tasks are stopped."} Its versions are kept.</p>
      </Action>
    </>
  );
}

function Scale({ job }: { job: Job }) {
  const [name, setName] = useState("");
  const group = job.TaskGroups.find(({ Name }) => Name === name) ?? job.TaskGroups[0];
  const scale = (form: FormData) =>
    send(jobPath(job, "/scale"), {
      Target: { Group: group?.Name },
      Count: Number(form.get("count")),
      Message: "Scaled from the web page",
    });
  return (
    <Action label="Scale" question={`Scale ${job.ID}?`} done="The count is changed." run={scale}>
      <label>
        Group
        <select value={group?.Name} onChange={({ currentTarget }) => setName(currentTarget.value)}>
          {job.TaskGroups.map(({ Name }) => (
            <option key={Name} value={Name}>
              {Name}
            </option>
          ))}
        </select>
      </label>
      <label>
        Count
        <input key={group?.Name} name="count" type="number" min={0} defaultValue={`${group?.Count}`} required />
      </label>
      <p class="soft">A lower count stops allocations.</p>
    </Action>
  );
}

function Dispatch({ job }: { job: Job }) {
  const { Payload, MetaRequired, MetaOptional } = job.ParameterizedJob ?? {};
  const keys = [...(MetaRequired ?? []), ...(MetaOptional ?? [])];
  const dispatch = (form: FormData) =>
    send(jobPath(job, "/dispatch"), {
      Meta: Object.fromEntries(keys.map((key) => [key, form.get(`meta.${key}`)]).filter(([, value]) => value)),
      Payload: toBase64(new TextEncoder().encode(`${form.get("payload") ?? ""}`)),
    });
  return (
    <Action label="Dispatch" question={`Dispatch ${job.ID}?`} done="It is dispatched." run={dispatch}>
      {keys.map((key) => (
        <label key={key}>
          {key}
          <input name={`meta.${key}`} required={MetaRequired?.includes(key)} />
        </label>
      ))}
      {Payload !== "forbidden" && (
        <label>
          Payload
          <textarea name="payload" rows={4} required={Payload === "required"} />
        </label>
      )}
    </Action>
  );
}
