export type Labels = Readonly<Record<string, string>>;

/** `untyped` is for Nomad's names that break the rule that counters, and only they, end in `_total`. */
export type MetricType = "gauge" | "counter" | "untyped";

export interface Family {
  /** With dots, as in Nomad's JSON. Prometheus gets underscores. */
  readonly name: string;
  readonly type: MetricType;
  readonly help: string;
  readonly samples: readonly { readonly labels: Labels; readonly value: number }[];
}

/** One thing that is measured, such as a task or a core. */
export interface Subject<T> {
  readonly labels: Labels;
  readonly facts: T;
}

export type Definition<T> = readonly [
  name: string,
  type: MetricType,
  help: string,
  read: (facts: T) => number | undefined,
];

/** What is unknown gets no sample, never a 0. */
export function measure<T>(
  prefix: string,
  definitions: readonly Definition<T>[],
  subjects: readonly Subject<T>[],
): Family[] {
  return definitions.map(([name, type, help, read]) => ({
    name: `${prefix}.${name}`,
    type,
    help,
    samples: subjects.flatMap(({ labels, facts }) => {
      const value = read(facts);
      return value === undefined ? [] : [{ labels, value }];
    }),
  }));
}
