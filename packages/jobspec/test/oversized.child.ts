import { formatJob, JobError, loadJob, parseJob } from "../src/index.ts";
import { OVERSIZED } from "./oversized.ts";

for (const [name, make] of Object.entries(OVERSIZED)) {
  if (process.argv[2] && !name.includes(process.argv[2])) continue;
  const text = make();
  const before = process.cpuUsage().user;
  let outcome = "accepted";
  try {
    formatJob(parseJob(text, { baseDir: "." }));
    loadJob(text, { baseDir: "." });
  } catch (error) {
    outcome = error instanceof JobError ? `${error.diagnostics[0]?.message}` : `${error}`;
  }
  console.log(`${name}\t${Math.round((process.cpuUsage().user - before) / 1000)} ms\t${outcome}`);
}
