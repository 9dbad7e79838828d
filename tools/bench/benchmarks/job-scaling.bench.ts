// Ten times the input should cost about ten times the time. The peer is ten runs on a tenth of the input.
import { interleave, type Row, report } from "@cgwarden/bench";
import { formatJob, loadJob, parseJob } from "@cgwarden/jobspec";

const times = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => line(index)).join("");
const task = (name: string, extra = ""): string =>
  `task "${name}" {\ndriver = "exec"\nconfig { command = "/bin/true" }\n${extra}\n}\n`;
const job = (body: string): string => `job "j" {\n${body}\n}\n`;
const groups = (count: number): string =>
  job(times(count, (index) => `group "g${index}" {\n${task("t", "resources { memory = 32 }")}}\n`));

const SHAPES: Readonly<Record<string, readonly [count: number, make: (count: number) => string]>> = {
  groups: [500, groups],
  "groups in JSON": [100, (count) => formatJob(parseJob(groups(count)))],
  "env entries": [
    5000,
    (count) => job(task("t", `env {\n${times(count, (index) => `K${index} = "v\${${index} + 1}"\n`)}}`)),
  ],
  "heredoc lines": [
    10_000,
    (count) =>
      job(task("t", `template {\ndestination = "a"\ndata = <<-E\n${'  a {{ env "B" }} ${1}\n'.repeat(count)}E\n}`)),
  ],
  "chained locals": [
    2000,
    (count) =>
      `locals {\n${times(count, (index) => `v${index} = local.v${index + 1}\n`)}v${count} = 1\n}\n${job(task("t"))}`,
  ],
};

/** CPU time, which a busy machine disturbs less than it does the clock. */
function cpuMs(text: string, runs: number): number {
  const before = process.cpuUsage();
  for (let run = 0; run < runs; run++) loadJob(text);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

const rows: Row[] = [];
for (const [shape, [count, make]] of Object.entries(SHAPES)) {
  const [small, large] = [make(count), make(count * 10)];
  const medians = await interleave({ ours: () => cpuMs(large, 1), peer: () => cpuMs(small, 10) }, { rounds: 5 });
  rows.push({ measure: `${count * 10} ${shape}`, unit: "ms", ...medians, target: 0.5 });
}
report("10 runs on a tenth", rows);
