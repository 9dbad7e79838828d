import { readProcessFile } from "./processes.ts";

/** Set by the operator, and by the agent for the keeper. */
export const OPEN_FILES_VARIABLE = "CGWARDEN_TASK_NOFILE";
/** The kernel's and systemd's, and the most that `select()` can take. */
const USUAL_SOFT = 1024;

interface OpenFiles {
  readonly soft: number;
  readonly hard: number;
}

let found: OpenFiles | undefined;

/** Tasks should get the soft limit that we were started with. Node raises it before any script runs, so it is inferred. */
export function tasksOpenFiles(): OpenFiles {
  if (found) return found;
  const { hard } = limitOf(process.pid);
  const parent = limitOf(process.ppid);
  const isInherited =
    parent.hard === hard && !/^(\S*\/)?(node|npm|pnpm)\b/.test(readProcessFile(process.ppid, "cmdline"));
  // Our units set both limits, as Nomad's does.
  const inferred = process.env.NOTIFY_SOCKET ? hard : isInherited ? parent.soft : USUAL_SOFT;
  const asked = Number(process.env[OPEN_FILES_VARIABLE] || inferred);
  if (!Number.isInteger(asked) || asked < 1) throw new Error(`${OPEN_FILES_VARIABLE} must be a whole number above 0`);
  found = { soft: Math.min(asked, hard), hard };
  return found;
}

function limitOf(pid: number): OpenFiles {
  const [, soft, hard] = /^Max open files +(\d+) +(\d+)/m.exec(readProcessFile(pid, "limits")) ?? [];
  return { soft: Number(soft), hard: Number(hard) };
}
