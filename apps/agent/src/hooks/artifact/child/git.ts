import { execFile } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { formatDuration } from "../../../model/units.ts";
import { type Order, timerMs } from "../order.ts";
import { withLogin } from "./http.ts";

/** Those of the agent's user, which `nobody` could not read later. */
export function readKnownHosts(): string {
  try {
    return readFileSync(`${process.env.HOME}/.ssh/known_hosts`, "utf8");
  } catch {
    return "";
  }
}

/** Checks out the source's `ref`, with its submodules. */
export async function clone(order: Order, folder: string, knownHosts: string): Promise<void> {
  const { ref, depth } = order.source;
  const { gitTimeoutMs } = order.limits;
  if (!existsSync(resolve(".")))
    throw new Error('git runs as "nobody", who cannot reach the data folder. Give each folder above it chmod o+x');
  const url = new URL(order.source.url);
  const env = { ...process.env, ...httpSettings(url, order), ...sshSettings(order, knownHosts) };
  const signal = AbortSignal.timeout(timerMs(gitTimeoutMs));
  async function git(...args: string[]): Promise<string> {
    try {
      return (await promisify(execFile)("git", args, { env, signal })).stdout.trim();
    } catch (error) {
      const { code, stderr = "" } = error as { code?: string; stderr?: string };
      if (signal.aborted) throw new Error(`git did not end within ${formatDuration(gitTimeoutMs)}, the git_timeout`);
      if (code === "ENOENT") throw new Error("this host has no git; install it");
      throw new Error(`git failed: ${stderr.replaceAll(url.href, url.host) || code}`);
    }
  }

  const shallow = depth ? [`--depth=${depth}`] : [];
  if (depth && /^[\da-f]{40}$/i.test(ref ?? "")) throw new Error("with depth, ref must be a branch or a tag");
  await git("clone", "--quiet", ...shallow, ...(depth && ref ? [`--branch=${ref}`] : []), "--", url.href, folder);
  if (ref) {
    const find = (name: string): Promise<string> => git("-C", folder, "rev-parse", "--verify", `${name}^{commit}`);
    const commit = await find(ref)
      .catch(() => find(`refs/remotes/origin/${ref}`))
      .catch((error: unknown) => {
        throw signal.aborted ? error : new Error(`the repository has no branch, tag or commit ${JSON.stringify(ref)}`);
      });
    await git("-C", folder, "checkout", "--quiet", commit);
  }
  await git("-C", folder, "submodule", "--quiet", "update", "--init", "--recursive", ...shallow);
}

/** Credentials go by the environment, so they are on no command line and not in the clone's `.git/config`. */
function httpSettings(url: URL, { headers, isInsecure }: Order): NodeJS.ProcessEnv {
  url.password = url.protocol.startsWith("http") ? url.password : "";
  const sent = url.protocol.startsWith("http") ? Object.entries(withLogin(url, headers)) : [];
  const broken = sent.find((pair) => /[\r\n\0]/.test(pair.join("")));
  if (broken) throw new Error(`the header ${JSON.stringify(broken[0])} has a line break`);
  const settings = sent.flatMap(([name, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, `http.${url.origin}/.extraHeader`],
    [`GIT_CONFIG_VALUE_${index}`, `${name}: ${value}`],
  ]);
  return {
    ...Object.fromEntries(settings),
    GIT_CONFIG_COUNT: `${sent.length}`,
    // A submodule could name a repository among the host's files.
    GIT_ALLOW_PROTOCOL: "http:https:ssh:git",
    GIT_TERMINAL_PROMPT: "0",
    ...(isInsecure && { GIT_SSL_NO_VERIFY: "1" }),
  };
}

function sshSettings({ source: { sshKey } }: Order, knownHosts: string): NodeJS.ProcessEnv {
  writeFileSync("known_hosts", knownHosts);
  // ssh rejects a key whose last line has no end, or whose lines end in CRLF.
  const key = sshKey && `${Buffer.from(sshKey, "base64").toString().replaceAll("\r", "").trim()}\n`;
  if (key) writeFileSync("key", key, { mode: 0o600 });
  const options = ['-o BatchMode=yes -o "UserKnownHostsFile=$WORK/known_hosts"'];
  if (key) options.push('-o "IdentityFile=$WORK/key"');
  // ssh splits an option at spaces, and expands `%`.
  const WORK = `"${resolve(".").replaceAll("%", "%%")}"`;
  return { WORK, GIT_SSH_COMMAND: [process.env.GIT_SSH_COMMAND || "ssh", ...options].join(" ") };
}
