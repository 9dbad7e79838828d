import assert from "node:assert/strict";
import { dirname } from "node:path";
import { shellQuote } from "@cgwarden/vm";
import { tempDir } from "@cgwarden/vm/host";
import { scriptOutput } from "./tools.ts";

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
  const folders = installations.flatMap(({ folder, node }) => [folder, dirname(node)]);
  const output = await scriptOutput("v2", [CHECK, ...calls].join("\n"), [cwd, ...folders]);
  const expected = installations.flatMap(({ label }) => [`enforced by run: ${label}`, `enforced by agent: ${label}`]);
  assert.deepEqual(
    output.split("\n").filter((line) => line.startsWith("enforced by")),
    expected,
    output,
  );
}
