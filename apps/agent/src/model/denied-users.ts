import type { Task } from "@cgwarden/jobspec";

export interface UserRules {
  readonly userDenylist?: readonly string[] | undefined;
  readonly userCheckedDrivers?: readonly string[] | undefined;
}

/** The users that the operator forbids to this task. One that names no user gets its driver's. */
export function deniedUsers({ Driver, User }: Pick<Task, "Driver" | "User">, rules: UserRules): readonly string[] {
  const { userDenylist = ["root"], userCheckedDrivers = ["exec", "qemu", "java"] } = rules;
  return User && userCheckedDrivers.includes(Driver) ? userDenylist : [];
}

/** As far as the spelling tells: a group does not matter, and 0 is root. */
export function isSameUser(one: string, other: string): boolean {
  const plain = (user: string): string =>
    user
      .replace(/:.*/s, "")
      .replace(/^0+$/, "root")
      .replace(/^0+(?=\d+$)/, "");
  return plain(one) === plain(other);
}

export function describeDenied(user: string): string {
  return `user ${JSON.stringify(user)} is in the client option user.denylist`;
}
