import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { eventually } from "../api/harness.ts";
import { startFetcher } from "./rig.ts";
import { describeTree, serveSources } from "./sources.ts";

vi.setConfig({ testTimeout: 60_000 });
const sources = await serveSources();
afterAll(sources.close);
const { url, outside, requests } = sources;
const SWELLS = /more than 100000 bytes, the decompression_size_limit/;

test.each([
  [`plain?checksum=sha256:${"0".repeat(64)}`, /checksums do not match: its sha256 is [\da-f]{64}, not 0{64}/],
  ["climbs.tar", /"..\/plain" climbs out/],
  ["climbs.zip", /"..\/plain" climbs out/],
  ["out.tar", /symbolic link "out" to .* may lead out/],
  ["chain.tar", /symbolic link "up" to "here\/.." may lead out/],
  ["through.tar", /cannot unpack it as tar: .*whole\/out/],
  ...["tar.gz", "tar.bz2", "tar.xz", "tar.zst", "zip", "gz"].map((kind) => [`big.${kind}`, SWELLS]),
  ["big.tar", /more than 200000 bytes, the http_max_size/],
  ["many.tar", /more than 20 files, the decompression_file_count_limit/],
  ...["xz", "bz2", "zst"].map((kind) => [`cut.tar.${kind}`, /cannot unpack it as tar/]),
  ["damaged.zip", /one of its files is damaged/],
  ["breaks", /closed before the end/],
  ["a.tar//absent", /has no folder "absent"/],
])("%s names the cause and leaves nothing", async (name, cause) => {
  const { fetch } = await startFetcher({ unpackedMaxBytes: 100_000, unpackedMaxFiles: 20, httpMaxBytes: 200_000 });
  const { status, problem, folder, local } = await fetch([{ GetterSource: `${url}/${name}` }]);
  expect(problem).toMatch(cause);
  expect([status, readdirSync(folder).sort()]).toEqual(["failed", ["alloc", "main"]]);
  expect([readdirSync(local), readdirSync(outside)]).toEqual([[], []]);
});

test.each([
  [`${url}/stalls`, /within 300ms, the http_read_timeout/],
  [`git::${url}/stalls`, /within 300ms, the git_timeout/],
])("a download that stalls ends at its limit", async (GetterSource, cause) => {
  const { fetch } = await startFetcher({ httpTimeoutMs: 300, gitTimeoutMs: 300 });
  const { problem, local } = await fetch([{ GetterSource }]);
  expect([problem, readdirSync(local)]).toEqual([expect.stringMatching(cause), []]);
});

test("a download that stalls holds up no other task, and a stop ends it", async () => {
  const { submit, fetch, json, outcomeOf } = await startFetcher();
  const job = await submit([{ GetterSource: `git::${url}/stalls-long` }]);
  const { socket } = await eventually(() => requests.find(({ url }) => url.includes("long")) ?? expect.unreachable());
  expect((await fetch([{ GetterSource: `${url}/plain` }])).status).toBe("complete");
  await json(`DELETE job/${job}`);
  const { problem, folder } = await outcomeOf(job);
  expect([problem, readdirSync(folder).sort()]).toEqual([undefined, ["alloc", "main"]]);
  await eventually(() => expect(socket.destroyed).toBe(true));
});

test("a link that a task planted is never followed", async () => {
  const { fetch } = await startFetcher();
  const plant = async (link, GetterSource, RelativeDest) => {
    const before = `ln -s ${outside}${link === "plain" ? "/plain" : ""} ../alloc/data/${link}`;
    const { problem, folder } = await fetch([{ GetterSource, RelativeDest }], { before });
    return problem ?? describeTree(join(folder, "alloc/data"));
  };
  const outcomes = await Promise.all([
    plant("way", `${url}/plain`, "../alloc/data/way/on"),
    plant("app-1", `${url}/a.tar`, "${NOMAD_ALLOC_DIR}/data"),
    plant("plain", `${url}/plain`, "../alloc/data"),
    plant("any", `${url}/plain`, "../early/local"),
  ]);
  expect(outcomes).toEqual([
    expect.stringMatching(/a folder on the way is a symbolic link/),
    expect.stringMatching(/"app-1" would replace a symbolic link/),
    { plain: "644 plain" },
    expect.stringMatching(/in neither the task's folder nor the shared/),
  ]);
  expect(readdirSync(outside)).toEqual([]);
});

test.each([
  ["", "/private/plain?token=hush", /answered 401/],
  ["git::", "/private/repo.git", /git failed/],
])("no event has the credentials of a %ssource that fails", async (forced, path, cause) => {
  const { fetch } = await startFetcher();
  const GetterSource = `${forced}${url.replace("//", "//me:hush@")}${path}`;
  const { problem, events } = await fetch([{ GetterSource, GetterHeaders: { "X-Token": "hush" } }]);
  expect(problem).toMatch(cause);
  expect(JSON.stringify(events)).not.toContain("hush");
});

test("another scheme is refused at submission", async () => {
  const { submit } = await startFetcher();
  await expect(submit([{ GetterSource: `s3::${url}/\${KIND}` }])).rejects.toThrow(/the scheme "s3" is not supported/);
});
