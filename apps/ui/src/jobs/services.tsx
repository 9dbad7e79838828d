import { taskLink } from "../address.ts";
import { get, jobPath } from "../api/client.ts";
import { useApi, useLoaded } from "../api/live.ts";
import type { Allocation, Job } from "../api/records.ts";
import { shortId } from "../format.ts";
import { Pending, Section, Status } from "../parts/layout.tsx";
import { Table } from "../parts/table.tsx";

type Instance = Record<"ServiceName" | "Address" | "AllocID", string> & { Port: number; Tags: string[] | null };
type Check = Record<"Service" | "Check" | "Status" | "Output", string>;

/** Checks are asked for one allocation at a time. */
const MOST_ASKED = 50;

const linkTo = ({ AllocID }: { AllocID: string }) => (
  <a href={taskLink(AllocID)}>
    <code>{shortId(AllocID)}</code>
  </a>
);

export function Services({ job, running, isLocal }: { job: Job; running: Allocation[]; isLocal: boolean }) {
  const instances = useApi<Instance[]>(isLocal ? jobPath(job, "/services") : undefined);
  const ids = running.slice(0, MOST_ASKED).map(({ ID }) => ID);
  const load = async (signal: AbortSignal) => {
    const results = await Promise.all(ids.map((id) => get<Record<string, Check>>(`allocation/${id}/checks`, signal)));
    const all = ids.flatMap((AllocID, place) =>
      Object.values(results[place] ?? {}).map((check) => ({ ...check, AllocID })),
    );
    return all.sort((one, other) => Number(one.Status === "success") - Number(other.Status === "success"));
  };
  const checks = useLoaded(ids.join(), load, { everyMs: 3000 });
  return (
    <>
      {isLocal && (
        <Section title="Services">
          {instances.value ? (
            <Table
              name="services"
              rows={instances.value}
              empty={
                <>
                  None is in the agent's catalogue. Give the job a <code>service</code> block with{" "}
                  <code>provider = "nomad"</code>.
                </>
              }
              columns={{
                Service: ({ ServiceName }) => ServiceName,
                Address: ({ Address, Port }) =>
                  Address && (
                    <code>
                      {Address.includes(":") ? `[${Address}]` : Address}:{Port}
                    </code>
                  ),
                "Tags?": ({ Tags }) => Tags?.join(", "),
                Allocation: linkTo,
              }}
            />
          ) : (
            <Pending of={instances} />
          )}
        </Section>
      )}
      <Section title={running.length > MOST_ASKED ? `Checks of the newest ${MOST_ASKED} allocations` : "Checks"}>
        {checks.value ? (
          <Table
            name="checks"
            rows={checks.value}
            empty={
              <>
                No check is running. Give a service a <code>check</code> block.
              </>
            }
            columns={{
              Check: ({ Service, Check }) => `${Service}: ${Check}`,
              State: (check) => <Status word={check.Status} />,
              Output: ({ Output }) => Output,
              "Allocation?": linkTo,
            }}
          />
        ) : (
          <Pending of={checks} />
        )}
      </Section>
    </>
  );
}
