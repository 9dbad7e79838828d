// What the agent runs for `GET cgwarden/doctor`. It reads the agent's settings from its input.
import { readFileSync } from "node:fs";
import { examine } from "./examine.ts";

const { parent, settings } = JSON.parse(readFileSync(0, "utf8"));
const { healthy, findings, notChecked } = await examine(settings, { parent });
process.stdout.write(JSON.stringify({ healthy, findings, notChecked }));
