// What a real kernel did to two tasks, as the agent told it. To record it anew:
//   pnpm test:guest --layout v2 api/page | node apps/ui/test/recorded.ts
import { readFileSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { gunzipSync, gzipSync } from "node:zlib";
import type { Page } from "playwright-core";

const FILE = new URL("recorded.json.gz", import.meta.url);

/** Answers the page's requests about the task from the recording, and returns the address of its view. */
export async function replay(page: Page, name: "throttled" | "killed") {
  const { allocation, history } = JSON.parse(`${gunzipSync(readFileSync(FILE))}`)[name];
  await page.route(`**/v1/allocation/${allocation.ID}`, (route) => route.fulfill({ json: allocation }));
  await page.route(`**/v1/cgwarden/allocation/${allocation.ID}/history?*`, (route) => {
    const since = Number(new URL(route.request().url()).searchParams.get("since"));
    return route.fulfill({ json: { ...history, points: history.points.filter(({ atMs }) => atMs > since) } });
  });
  return `/ui/allocations/${allocation.ID}`;
}

if (process.argv[1] === import.meta.filename) {
  const lines = [...(await text(process.stdin)).matchAll(/recorded (\w+) (.*)/g)];
  if (lines.length !== 2) throw new Error(`Expected two recordings in the input, and found ${lines.length}.`);
  writeFileSync(
    FILE,
    gzipSync(JSON.stringify(Object.fromEntries(lines.map(([, name, json]) => [name, JSON.parse(json)])))),
  );
}
