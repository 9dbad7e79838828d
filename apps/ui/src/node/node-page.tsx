import { useState } from "preact/hooks";
import { get, send } from "../api/client.ts";
import { useApi, useLoaded } from "../api/live.ts";
import type { NodeLoad, NodeRecord, Self } from "../api/records.ts";
import { bytes, percent } from "../format.ts";
import { Action } from "../parts/action.tsx";
import { Heading, Meter, Pending, Section, Status } from "../parts/layout.tsx";
import { Table } from "../parts/table.tsx";
import { Cores } from "./cores.tsx";

const RESOURCES: Readonly<Record<string, string>> = { cpu: "CPU", memory: "Memory", io: "I/O" };

export function NodePage({ self: { config, stats } }: { self: Self }) {
  const { value: node } = useApi<NodeRecord>(`node/${stats.client.node_id}`);
  const load = useApi<NodeLoad>("cgwarden/node", { everyMs: 2000 });
  const { version, cgroups, scheduler } = stats.cgwarden;
  const about = node && (
    <>
      {scheduler === "local" && <Status word={node.Drain ? "draining" : node.SchedulingEligibility} />}
      <span>{node.Datacenter}</span>
      <span>{cgroups === "off" ? "cgroups off: no limit is enforced" : `cgroup ${cgroups}`}</span>
      <span>cgwarden {version}</span>
      {scheduler === "servers" && <span>its drain and eligibility are kept by Nomad's servers</span>}
    </>
  );
  return (
    <>
      <Heading title={config.NodeName} about={about}>
        {node && scheduler === "local" && <Standing node={node} />}
      </Heading>
      {load.value ? <Load {...load.value} /> : <Pending of={load} />}
      <Doctor />
      <Section title="Drivers">
        <Table
          name="drivers"
          rows={Object.entries(node?.Drivers ?? {})}
          empty="Loading…"
          columns={{
            Driver: ([name]) => name,
            State: ([, { Healthy, Detected }]) => (
              <Status word={Healthy ? "healthy" : Detected ? "unhealthy" : "absent"} />
            ),
            Detail: ([, driver]) => driver.HealthDescription,
          }}
        />
      </Section>
    </>
  );
}

function Load({ cores, cpu, memory, pressure }: NodeLoad) {
  const ofBytes = (label: string, part: number, whole: number) => (
    <Meter {...{ label, part, whole }} text={`${bytes(part)} of ${bytes(whole)}`} />
  );
  return (
    <>
      <Section title="Cores">
        <Cores cores={cores} />
      </Section>
      <div class="columns">
        <Section title="Promised and used">
          {ofBytes("Memory promised to tasks", memory.promisedBytes, memory.capacityBytes)}
          {ofBytes("Memory used on the host", memory.usedBytes, memory.totalBytes)}
          <Meter
            label="CPU promised to tasks"
            part={cpu.promisedMHz}
            whole={cpu.capacityMHz}
            text={`${cpu.promisedMHz} of ${cpu.capacityMHz} MHz`}
          />
        </Section>
        <Section title="Pressure">
          <Table
            name="pressure"
            rows={Object.entries(pressure)}
            empty="This kernel does not measure pressure. Boot it with psi=1."
            columns={{
              "Time spent waiting for": ([name]) => RESOURCES[name],
              "10 s": ([, { avg10 }]) => percent(avg10),
              "1 min": ([, { avg60 }]) => percent(avg60),
              "5 min": ([, { avg300 }]) => percent(avg300),
            }}
          />
        </Section>
      </div>
    </>
  );
}

function Standing({ node: { ID, Drain, SchedulingEligibility } }: { node: NodeRecord }) {
  if (Drain) {
    return (
      <Action
        label="End the drain"
        question="End the drain?"
        done="The node takes work again."
        run={() => send(`node/${ID}/drain`, { MarkEligible: true })}
      >
        <p>What still runs is left running, and the node takes work again.</p>
      </Action>
    );
  }
  const Eligibility = SchedulingEligibility === "eligible" ? "ineligible" : "eligible";
  const drain = (form: FormData) =>
    send(`node/${ID}/drain`, { DrainSpec: { Deadline: Number(form.get("minutes")) * 60e9 } });
  return (
    <>
      <Action
        label={`Mark ${Eligibility}`}
        question={`Mark the node ${Eligibility}?`}
        done={`The node is ${Eligibility}.`}
        run={() => send(`node/${ID}/eligibility`, { Eligibility })}
      >
        <p>
          {Eligibility === "eligible"
            ? "Work that waits will start."
            : "Nothing new will start. What runs is left running."}
        </p>
      </Action>
      <Action label="Drain" question="Drain the node?" done="The drain has begun." destroys run={drain}>
        <p>
          Every task is stopped, and nothing starts until the node is marked eligible. Batch jobs may run until the
          deadline.
        </p>
        <label>
          Deadline, in minutes
          <input name="minutes" type="number" min={1} defaultValue="60" required />
        </label>
      </Action>
    </>
  );
}

interface Diagnosis {
  findings: Record<"severity" | "subject" | "message" | "remedy", string>[];
  notChecked: string[];
}

function Doctor() {
  const [round, setRound] = useState(0);
  const diagnosis = useLoaded(`${round}`, (signal) => get<Diagnosis>("cgwarden/doctor", signal), { onEvents: false });
  const { value } = diagnosis;
  return (
    <Section
      title="Doctor"
      actions={
        <button type="button" onClick={() => setRound(round + 1)}>
          Check again
        </button>
      }
    >
      {!value && <Pending of={diagnosis} />}
      {value && (
        <Table
          name="findings"
          rows={value.findings}
          empty="Nothing is wrong with the host or its cgroups."
          columns={{
            Severity: ({ severity }) => <Status word={severity} />,
            Finding: ({ subject, message, remedy }) => (
              <>
                <code>{subject}</code>: {message}
                <div class="soft">To mend it: {remedy}</div>
              </>
            ),
          }}
        />
      )}
      {value?.notChecked.map((what) => (
        <p key={what} class="soft">
          Not checked: {what}
        </p>
      ))}
    </Section>
  );
}
