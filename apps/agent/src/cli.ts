#!/usr/bin/env node
import { VERSION } from "./util/version.ts";

const words = process.argv.slice(2);
if (words.length === 1 && /^(--?version|-v|version)$/.test(words[0] ?? "")) {
  process.stdout.write(`cgwarden ${VERSION}\n`);
} else if (words.length === 4 && /^job run --?output (-$|[^-])/.test(words.join(" "))) {
  await (await import("./cli/job-output.ts")).printPlainJobOutput(words[3] ?? "");
} else {
  const { main } = await import("./cli/main.ts");
  await main(words);
}
