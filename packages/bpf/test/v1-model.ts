import fc from "fast-check";

/** The v1 devices controller, written plainly and with nothing shared with the compiler. */
export function v1Allows(rules, { type, major, minor, access }) {
  let allowByDefault = false;
  let exceptions = [];
  for (const rule of rules) {
    if (rule.type === "a") {
      allowByDefault = rule.allow;
      exceptions = [];
      continue;
    }
    const same = exceptions.find(
      (old) => old.type === rule.type && old.major === rule.major && old.minor === rule.minor,
    );
    if (rule.allow === allowByDefault) for (const letter of rule.access) same?.letters.delete(letter);
    else if (same) for (const letter of rule.access) same.letters.add(letter);
    else exceptions.push({ ...rule, letters: new Set(rule.access) });
  }
  const matching = exceptions.filter(
    (rule) => rule.type === type && [major, "*"].includes(rule.major) && [minor, "*"].includes(rule.minor),
  );
  return allowByDefault
    ? !matching.some(({ letters }) => [...access].some((letter) => letters.has(letter)))
    : matching.some(({ letters }) => [...access].every((letter) => letters.has(letter)));
}

// Few numbers, so that rules and accesses often meet. The majors are set aside for local use and have no driver.
export const MAJORS = [60, 61];
export const MINORS = [0, 1, 2 ** 20 - 1];
const type = fc.constantFrom("b", "c");
const letters = fc.subarray(["r", "w", "m"], { minLength: 1 }).map((chosen) => chosen.join(""));
const everything = fc.boolean().map((allow) => ({ allow, type: "a", major: "*", minor: "*", access: "rwm" }));
const someDevices = fc.record({
  allow: fc.boolean(),
  type,
  major: fc.constantFrom("*", ...MAJORS),
  minor: fc.constantFrom("*", ...MINORS),
  access: letters,
});

export const anyRules = fc.array(
  fc.oneof({ arbitrary: everything, weight: 1 }, { arbitrary: someDevices, weight: 12 }),
  {
    maxLength: 24,
    size: "max",
  },
);
export const anyAccess = fc.record({
  type,
  major: fc.constantFrom(62, ...MAJORS),
  minor: fc.constantFrom(7, ...MINORS),
  access: letters,
});
