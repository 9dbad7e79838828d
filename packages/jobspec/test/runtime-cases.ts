// `pnpm test:nomad` checks these against a real Nomad client.

/** A node's value, if it has one; the operator; the constraint's value; whether the node passes. */
export const CONSTRAINTS: readonly (readonly [string | undefined, string, string, boolean])[] = [
  ["a", "=", "a", true],
  ["a", "is", "b", false],
  [undefined, "==", "a", false],
  [undefined, "!=", "a", true],
  ["a", "not", "a", false],
  ["9", "<", "10", true],
  ["9007199254740993", ">", "9007199254740992", true],
  ["1.50", "<=", "1.5", true],
  ["9a", ">=", "10a", true],
  [undefined, "<", "1", false],
  ["", "is_set", "", true],
  [undefined, "is_set", "", false],
  [undefined, "is_not_set", "", true],
  ["Rack-12", "regexp", "(?i)^rack-[[:digit:]]+$", true],
  [`${"a".repeat(200)}!`, "regexp", "^(a+)+$", false],
  ["a, b,c", "set_contains", "c,a", true],
  ["a,b", "set_contains_all", "a,c", false],
  ["a,b", "set_contains_any", "c, b", true],
  ["a,b", "set_contains_any", "ab", false],
  ["1.10", "version", ">= 1.2, < 2", true],
  ["v1.2.0+build", "version", "1.2", true],
  ["1.9.9", "version", "~> 1.2", true],
  ["1.3.0", "version", "~> 1.2.3", false],
  ["6.1.0-18-amd64", "version", ">= 4.18", false],
  ["6.1.0-18-amd64", "semver", ">= 4.18", true],
  ["1.0.0-beta.11", "version", "> 1.0.0-beta.2", true],
  ["1.0.0-rc.1", "semver", "< 1.0.0", true],
  ["1.0.0-1", "semver", "< 1.0.0-a", true],
  ["soon", "semver", "> 1", false],
  [undefined, "distinct_hosts", "true", true],
];

/** With `A` set to `one two`, and `NOMAD_META_B` to the text `${A}`. */
export const TEMPLATES: readonly (readonly [string, string])[] = [
  ['a {{ env "A" }} {{env `NOMAD_META_B`}} [{{ env "NOPE" }}] ${A} }}', "a one two ${A} [] ${A} }}"],
  ['a \n {{- env "A" -}} \n b', "aone twob"],
  ["a {{/* }} */}} {{- /* c */ -}} b", "a b"],
  ['{{ "{{" }} x {{ `}}` }}', "{{ x }}"],
];

export const ENV_FILE = {
  text: `# c\r\nexport F1 = one two # c\r\n\nF2="x\\n\\u00e9 # "\nF3=a\\n'b\\'"c"\nF4=\nF5=a=b`,
  values: { F1: "one two", F2: "x\né # ", F3: "a\\nb\\c", F4: "", F5: "a=b" },
};
