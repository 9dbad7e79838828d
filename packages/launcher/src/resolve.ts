import { resolve } from "node:path";
import type { LaunchOptions, UserIds } from "@cgwarden/core/launch";
import { LaunchError } from "@cgwarden/core/launch";
import type { Resolved } from "./plan.ts";
import { isId } from "./user.ts";

const DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/** Fills in the defaults, and refuses what the kernel would misread. */
export function resolveLaunch(argv: readonly string[], options: LaunchOptions, user: UserIds | undefined): Resolved {
  const [command] = argv;
  if (!command) refuse("the command is empty");
  const { env = process.env, stdio, oomScoreAdj = 0 } = options;
  const variables: string[] = [];
  for (const name in env) {
    const value = env[name];
    if (name === "" || name.includes("=")) refuse(`${JSON.stringify(name)} cannot name an environment variable`);
    if (value !== undefined) variables.push(`${name}=${value}`);
  }
  const searchPath = options.searchPath ?? (env.PATH ?? DEFAULT_PATH).split(":");
  const programs = command.includes("/") ? [command] : searchPath.map((directory) => `${directory || "."}/${command}`);
  if (programs.length === 0) refuse(`there is nowhere to look for ${JSON.stringify(command)}`);
  const hasOwnRoot = options.root !== undefined || options.join?.namespaces.includes("mount");
  const cwd = hasOwnRoot ? resolve("/", options.cwd ?? "") : resolve(options.cwd ?? "");

  refuseNul("an argument", argv);
  refuseNul("an environment variable", variables);
  refuseNul("a path", [cwd, ...programs, ...(options.root?.binds.map((bind) => bind.target ?? "") ?? [])]);
  refuseNul("the receipt's path", [options.receipt?.path ?? ""]);
  refuseNul("a namespace's file", Object.values(options.joinFiles ?? {}));
  if (user !== undefined && ![user.uid, user.gid, ...(user.groups ?? [])].every(isId)) {
    refuse(`${JSON.stringify(user)} has an id that is not valid`);
  }
  if (!Number.isInteger(oomScoreAdj) || Math.abs(oomScoreAdj) > 1000) {
    refuse(`oomScoreAdj is ${oomScoreAdj}, and must be a whole number from -1000 to 1000`);
  }
  return {
    argv,
    programs,
    env: variables,
    cwd,
    user,
    hasTerminal: typeof stdio === "object" && "rows" in stdio,
    options,
  };
}

function refuseNul(what: string, texts: readonly string[]): void {
  if (texts.join("").includes("\0")) refuse(`${what} contains a NUL character`);
}

function refuse(problem: string): never {
  throw new LaunchError(problem, { code: "EINVAL" });
}
