import assert from "node:assert/strict";
import { dirname } from "node:path";
import { parseTarget, runGuest, shellQuote } from "@cgwarden/vm";
import { tempDir } from "@cgwarden/vm/host";

export interface Installation {
  readonly label: string;
  readonly folder: string;
  readonly node: string;
}

const HOG = `job "hog" {
  type = "batch"
  group "g" {
    restart { attempts = 0 }
    reschedule { attempts = 0 }
    task "t" {
      driver = "raw_exec"
      config {
        command = "dd"
        args    = ["if=/dev/zero", "of=/dev/null", "bs=200M", "count=1"]
      }
      resources { memory = 32 }
    }
  }
}`;

/** A task is killed for memory under `run`, and again under the agent and its keeper. */
const CHECK = `check() (
  PATH=$3:/usr/bin:/bin cgwarden=$2/node_modules/.bin/cgwarden
  echo "checking $1"
  "$cgwarden" run hog.hcl | tee run.log
  grep -q 'OOM Killed' run.log && echo "enforced by run: $1"
  "$cgwarden" agent --dev >agent.log 2>&1 &
  until grep -q 'agent ready' agent.log; do kill -0 $! || break; sleep 0.5; done
  "$cgwarden" job run --detach hog.hcl
  for _ in $(seq 120); do grep -q 'OOM Killed' agent.log && break; sleep 0.5; done
  grep -q 'OOM Killed' agent.log && echo "enforced by agent: $1" || cat agent.log
  kill $!; wait; rm agent.log
)`;

/** All of them in one boot. */
export async function checkInGuest(installations: readonly Installation[]): Promise<void> {
  const cwd = tempDir({ "hog.hcl": HOG });
  const calls = installations.map(
    ({ label, folder, node }) => `check ${[label, folder, dirname(node)].map(shellQuote).join(" ")}`,
  );
  const folders = new Set([cwd, ...installations.flatMap(({ folder, node }) => [folder, dirname(node)])]);
  const lines: string[] = [];
  const result = await runGuest({
    target: parseTarget("v2"),
    script: [CHECK, ...calls].join("\n"),
    cwd,
    cpus: 2,
    memoryMb: 2048,
    shares: [...folders].map((folder) => ({ folder, access: "ro" })),
    signal: AbortSignal.timeout(900_000),
    onEvent: (event) => event.type === "output" && lines.push(event.line),
  });
  const output = lines.join("\n");
  if (result.status === undefined)
    assert.fail(`The guest did not finish.\n${output}\nIts console ends:\n${result.console}`);
  const expected = installations.flatMap(({ label }) => [`enforced by run: ${label}`, `enforced by agent: ${label}`]);
  assert.deepEqual(
    lines.filter((line) => line.startsWith("enforced by")),
    expected,
    output,
  );
}
