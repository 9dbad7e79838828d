// Takes and frees cores while tidying, beside another copy of itself. A folder for each core catches a double booking.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, rmdirSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { openCgroups } from "../src/index.ts";

const [name, claims] = process.argv.slice(2);
const cgroups = await openCgroups();
writeFileSync(`${claims}/${name}.ready`, "");
while (readdirSync(claims).filter((file) => file.endsWith(".ready")).length < 2) await setTimeout(10);

for (let round = 0; round < 25; round++) {
  const group = await cgroups.create(`${name}${round}`, { cores: 1 });
  const claim = `${claims}/${(await group.limits()).cores}`;
  mkdirSync(claim);
  assert.deepEqual(await cgroups.removeStale(), []);
  await setTimeout(round % 5);
  assert.ok(existsSync(group.path));
  rmdirSync(claim);
  await group.destroy();
}
await cgroups.close();
