import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { issue } from "../support/certificates.ts";
import { startFetcher } from "./rig.ts";
import { ARCHIVES, COMPRESSED, describeTree, LOGIN, serveSources } from "./sources.ts";

vi.setConfig({ testTimeout: 60_000 });
const sources = await serveSources();
afterAll(sources.close);
const { url, requests } = sources;
const privately = `${url.replace("//", `//${LOGIN}@`)}/private`;

const INSIDE = { bin: "755 /", "bin/tool": "755 tool", empty: "755 /", "é f": "640 Ã©" };
const APP = { "app-1": "755 /" };
for (const [path, text] of Object.entries(INSIDE)) APP[`app-1/${path}`] = text;

/** Fetches each into a folder of its own, and returns their trees. */
async function treesOf(artifacts) {
  const { fetch } = await startFetcher();
  const { problem, local } = await fetch(
    artifacts.map((each, index) => ({ ...each, RelativeDest: `local/${index}/${each.RelativeDest ?? ""}` })),
  );
  expect(problem).toBeUndefined();
  return artifacts.map((_each, index) => describeTree(join(local, `${index}`)));
}

test.each(ARCHIVES)("a %s is unpacked, with no setuid bit", async (kind) => {
  expect(await treesOf([{ GetterSource: `${url}/a.${kind}` }])).toEqual([APP]);
});

test("a file that is only compressed loses its ending", async () => {
  const trees = await treesOf(COMPRESSED.map((kind) => ({ GetterSource: `${url}/plain.${kind}` })));
  expect(trees).toEqual(COMPRESSED.map(() => ({ plain: "644 plain" })));
});

test("options, a subfolder, references and checksum files", async () => {
  const trees = await treesOf([
    { GetterSource: `${url}/unnamed//app-*?archive=tgz`, GetterOptions: { checksum: sources.sum("unnamed", "md5") } },
    { GetterSource: `${url}/a.\${KIND}`, GetterOptions: { checksum: `file:${url}/SUMS` } },
    { GetterSource: `${url}/a.tar?archive=false&filename=b&checksum=file:${url}/BSD` },
    { GetterSource: `${url}/one.tgz`, GetterMode: "file", RelativeDest: "named" },
    { GetterSource: `${url}/links.tar` },
  ]);
  expect(trees).toEqual([
    INSIDE,
    APP,
    { b: expect.stringMatching(/^644 app-1/) },
    { named: "644 plain" },
    { d: "755 /", "d/soft": "-> ../f", f: "644 f", hard: "644 f" },
  ]);
});

test("git gives a ref, a depth and a subfolder", async () => {
  const trees = await treesOf([
    { GetterSource: `git::${url}/repo.git//sub?ref=side` },
    { GetterSource: `git::${url}/repo.git`, GetterOptions: { ref: "v1", depth: "1" } },
    { GetterSource: `git::${url}/repo.git//sub` },
  ]);
  expect(trees).toEqual([
    { file: "644 side" },
    { ".git": "755 /", sub: "755 /", "sub/file": "644 one", top: "644 plain" },
    { file: "644 two" },
  ]);
});

test("git's credentials reach the server and stay out of the clone", async () => {
  const { local, problem } = await (await startFetcher()).fetch([{ GetterSource: `git::${privately}/repo.git` }]);
  expect(problem).toBeUndefined();
  expect(readFileSync(join(local, ".git/config"), "utf8")).toContain(`url = ${url}/private/repo.git`);
});

test("one file is taken from a repository", async () => {
  const GetterSource = `git::${url}/repo.git/top?checksum=md5:${sources.sum("plain", "md5")}`;
  expect(await treesOf([{ GetterSource, GetterMode: "file", RelativeDest: "f" }])).toEqual([{ f: "644 plain" }]);
});

test("ssh finds the key in a private file", async () => {
  // It says what ssh makes of its options, and connects nowhere.
  const script = `f=$(ssh -G "$@" | sed -n "s/^identityfile //p;" | head -1 | sed s/%%/%/g); stat -c %a "$f" >&2; cat "$f" >&2`;
  vi.stubEnv("GIT_SSH_COMMAND", `sh -c '${script}' ssh`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { fetch } = await startFetcher({ passedEnv: ["GIT_SSH_COMMAND"] });
  const { problem } = await fetch([
    { GetterSource: "git@127.0.0.1:a/b", GetterOptions: { sshkey: btoa("KEY\r\nEND") } },
  ]);
  expect(problem).toMatch(/git failed: 600 KEY END /);
});

test("https needs a trusted server or insecure, and a redirect to another server takes no login along", async () => {
  const server = createServer(issue("localhost", issue("ca")), sources.handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const GetterSource = `${privately}/moved?to=https://127.0.0.1:${server.address().port}/plain`;
  const { fetch } = await startFetcher();
  expect((await fetch([{ GetterSource }])).problem).toMatch(/certificate.*insecure = true/);
  const { local } = await fetch([{ GetterSource, GetterInsecure: true, GetterHeaders: { "X-Kind": "${KIND}" } }]);
  expect(describeTree(local)).toEqual({ moved: "644 plain" });
  expect([requests.at(-1).headers["x-kind"], requests.at(-1).headers.authorization]).toEqual(["zip", undefined]);
});

test("the agent's proxy is used", async () => {
  vi.stubEnv("http_proxy", url);
  vi.stubEnv("no_proxy", "other.invalid");
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await treesOf([{ GetterSource: "http://files.invalid/plain" }])).toEqual([{ plain: "644 plain" }]);
  expect(requests.at(-1).url).toBe("http://files.invalid/plain");
});

test("a restart fetches nothing again, and keeps what the task changed", async () => {
  const { fetch } = await startFetcher();
  const group = { RestartPolicy: { Attempts: 1, Delay: 1e6, Mode: "fail" } };
  const script = "echo run >>local/plain; exit 1";
  const { local, events } = await fetch([{ GetterSource: `${url}/plain?once` }], { script, group });
  expect(describeTree(local)).toEqual({ plain: "644 plain\nrun\nrun" });
  expect(requests.filter((request) => request.url === "/plain?once")).toHaveLength(1);
  expect(events.filter(({ Type }) => Type === "Downloading Artifacts")).toHaveLength(1);
});
