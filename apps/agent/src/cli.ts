#!/usr/bin/env node
const words = process.argv.slice(2);
if (words.length === 1 && /^(--?version|-v|version)$/.test(words[0] ?? "")) {
  const { VERSION } = await import("./util/version.ts");
  process.stdout.write(`cgwarden ${VERSION}\n`);
} else if (words.length === 4 && /^job run --?output (-$|[^-])/.test(words.join(" "))) {
  await (await import("./cli/job-output.ts")).printPlainJobOutput(words[3] ?? "");
} else {
  // Unless it is handled, this signal has Node open its debugger to every user of the host.
  process.on("SIGUSR1", () => {});
  // Tasks of other users must reach the folders, logs and cgroups that we make. What is private names its own mode.
  process.umask(0o022);
  if (words[0] === "agent") (await import("./util/memory/stay-small.ts")).staySmall();
  const { main } = await import("./cli/main.ts");
  await main(words);
}
