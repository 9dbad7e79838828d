import { systemClock } from "@cgwarden/core";
import type { Child, LaunchOptions } from "@cgwarden/core/launch";
import { checkLaunchOptions, endOnCue, LaunchError } from "@cgwarden/core/launch";
import { explainFailure } from "./explain.ts";
import { canCloneIntoCgroup } from "./features.ts";
import { planLaunch, type Resolved } from "./plan.ts";
import { superviseChild } from "./reaper.ts";
import { runTable } from "./request.ts";
import { resolveLaunch } from "./resolve.ts";
import { dismissIfAstray } from "./spawner.ts";
import { StdioEnds } from "./stdio.ts";
import { idsOf, lookupUser } from "./user.ts";

/**
 * Starts a program as a child of this process, in a session of its own. Resolves once it runs, and rejects with a
 * `LaunchError` if it cannot.
 */
export async function launch(argv: readonly string[], options: LaunchOptions = {}): Promise<Child> {
  checkLaunchOptions(options);
  const user = typeof options.user === "string" ? await lookupUser(options.user) : (options.user ?? idsOf(options));
  const filter = options.seccomp && (await import("./seccomp/filter.ts")).compileFilter(options.seccomp);
  const resolved = { ...resolveLaunch(argv, options, user), filter };
  const stdio = new StdioEnds();
  try {
    stdio.open(options, user);
    const cloneIntoCgroup = options.cgroup?.membership.version === 2 && canCloneIntoCgroup();
    // The second try covers a spawner that died with the request unread or was left in another cgroup, and kernels that
    // kill whatever is cloned into a cgroup whose `cgroup.kill` has been written before.
    const child =
      (await tryStart(resolved, stdio.descriptors, cloneIntoCgroup).catch(unlessSpawnerIsAstray)) ??
      (await tryStart(resolved, stdio.descriptors, false));
    if (child === undefined) {
      const message = `cannot run ${argv[0]}: it was killed before it started; is its memory limit too low?`;
      throw new LaunchError(message, { code: "ECANCELED" });
    }
    endOnCue(child, options, systemClock);
    return { ...child, ...stdio.streams };
  } catch (cause) {
    stdio.destroyStreams();
    if (cause instanceof LaunchError) throw cause;
    const { message, code = "EINVAL" } = cause as NodeJS.ErrnoException;
    throw new LaunchError(`cannot run ${argv[0]}: ${message}`, { code, cause });
  } finally {
    stdio.closeChildEnds();
  }
}

/** A user may move a process only within what is delegated, which this one may have entered since its first launch. */
function unlessSpawnerIsAstray(error: LaunchError): undefined {
  if (error.code === "EACCES" && dismissIfAstray()) return undefined;
  throw error;
}

/** `undefined` when no step failed and yet the program never ran, so that trying again is safe. */
async function tryStart(
  launch: Resolved,
  stdio: readonly number[],
  cloneIntoCgroup: boolean,
): Promise<Child | undefined> {
  const plan = planLaunch(launch, cloneIntoCgroup);
  const { results, finish } = await runTable(plan, stdio);
  const pid = results.get(plan.cloneStep) ?? -1;
  const child = pid > 0 ? superviseChild(pid, finish) : undefined;
  const failure = explainFailure(launch, plan, results);
  if (failure === undefined && results.has(plan.readyStep)) {
    if (child !== undefined) return child;
    const message = `${launch.argv[0]} may be running, but the launcher's helper was killed before it told the pid`;
    throw new LaunchError(message, { code: "ECHILD" });
  }
  await child?.exited;
  if (failure !== undefined) throw failure;
  return undefined;
}
