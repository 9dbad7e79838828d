import type { DeviceRule } from "@cgwarden/core";
import { ProgramFaultError } from "../errors.ts";
import { decode, type Instruction } from "../instruction.ts";
import { ALL_ACCESS, accessLetters, allows, type DeviceType } from "./context.ts";
import type { Exception } from "./policy.ts";

// Numbers that no device has. They stand for "any other", and show which value a comparison is looking at.
const OTHER_MAJOR = 0x7a5a_5a5a;
const OTHER_MINOR = 0x7c3c_3c3c;
const ACCESSES = [1, 2, 3, 4, 5, 6, 7];
const ALLOW_ALL: DeviceRule = { allow: true, type: "a", major: "*", minor: "*", access: "rwm" };

/** Devices that the program cannot tell apart, and the combinations of access bits that it allows them. */
interface DeviceClass extends Omit<Exception, "accessBits"> {
  readonly allowed: readonly number[];
}

/**
 * Rules that mean what a device program does, whoever compiled it: `[]` if it denies every device. It is `undefined`
 * if no list of rules does, or if the program uses maps, calls or ranges of numbers.
 */
export function decompileDeviceProgram(program: Uint8Array): DeviceRule[] | undefined {
  const classes = classify(decode(program));
  if (!classes) return undefined;
  const mostlyOpen = classes.every(
    ({ major, minor, allowed }) => major !== "*" || minor !== "*" || allowed.includes(ALL_ACCESS),
  );
  return explain(classes, mostlyOpen) ?? explain(classes, !mostlyOpen);
}

/** Runs the program on "any other" device, then on each number that it compared that device's with. */
function classify(instructions: readonly Instruction[]): DeviceClass[] | undefined {
  const classes: DeviceClass[] = [];
  let onlyEquality = true;
  const explore = (type: DeviceType): void => {
    // A set visits what is added during the loop, and wildcards come before the numbers that they cover.
    const majors = new Set([OTHER_MAJOR]);
    let minorsOfAnyMajor = [OTHER_MINOR];
    for (const major of majors) {
      const minors = new Set(minorsOfAnyMajor);
      const watched = new Map([
        [BigInt(OTHER_MAJOR), majors],
        [BigInt(OTHER_MINOR), minors],
      ]);
      const observe = (operator: string, left: bigint, right: bigint): void => {
        const found = watched.get(left) ?? watched.get(right);
        if (!found || operator === "=") return;
        if (operator === "==" || operator === "!=") found.add(Number(watched.has(left) ? right : left));
        else onlyEquality = false;
      };
      for (const minor of minors) {
        const allowed = ACCESSES.filter((bits) =>
          allows(instructions, { type, major, minor, access: accessLetters(bits) }, observe),
        );
        classes.push({ type, major: wildcard(major, OTHER_MAJOR), minor: wildcard(minor, OTHER_MINOR), allowed });
      }
      if (major === OTHER_MAJOR) minorsOfAnyMajor = [...minors];
    }
  };
  try {
    explore("b");
    explore("c");
  } catch (error) {
    if (error instanceof ProgramFaultError) return undefined;
    throw error;
  }
  return onlyEquality ? classes : undefined;
}

/** Gives each class the exception that wider ones leave it in need of, and checks that the result is the same. */
function explain(classes: readonly DeviceClass[], allowByDefault: boolean): DeviceRule[] | undefined {
  const exceptions: Exception[] = [];
  for (const { allowed, ...device } of classes) {
    const masks = exceptions.filter((exception) => covers(exception, device)).map(({ accessBits }) => accessBits);
    const misjudged = (bits: number): boolean =>
      allowed.includes(bits) !==
      (allowByDefault ? masks.every((mask) => (bits & mask) === 0) : masks.some((mask) => (bits & ~mask) === 0));
    const needed = (allowByDefault ? [1, 2, 4] : ACCESSES).filter(misjudged).reduce((all, bits) => all | bits, 0);
    if (needed === 0 && !ACCESSES.some(misjudged)) continue;
    masks.push(needed);
    if (ACCESSES.some(misjudged)) return undefined;
    exceptions.push({ ...device, accessBits: needed });
  }
  const rules = exceptions.map(({ accessBits, ...device }) => ({
    allow: !allowByDefault,
    ...device,
    access: accessLetters(accessBits),
  }));
  return allowByDefault ? [ALLOW_ALL, ...rules] : rules;
}

function covers({ type, major, minor }: Exception, device: Omit<Exception, "accessBits">): boolean {
  return type === device.type && (major === "*" || major === device.major) && (minor === "*" || minor === device.minor);
}

function wildcard(id: number, other: number): number | "*" {
  return id === other ? "*" : id;
}
