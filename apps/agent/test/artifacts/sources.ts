import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, lstatSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";

export const ARCHIVES = ["tar", "tar.gz", "tar.bz2", "tar.xz", "tar.zst", "zip"];
export const COMPRESSED = ["gz", "bz2", "xz", "zst"];
export const LOGIN = "user:s3cr%2Fet";

const MAKE = `umask 022
  tar xzf "$MADE"
  mkdir links; cd links; mkdir d; echo f >f; ln f hard; ln -s ../f d/soft; tar cf ../links.tar .
  ln -s . here; ln -s here/.. up; tar cf ../chain.tar here up
  ln -s "$OUTSIDE" out; tar cf ../out.tar out; tar cf ../through.tar out --transform 's,^f$,out/f,' f; cd ..
  git init -qb main work; cd work; cp ../plain top; mkdir sub; echo one >sub/file; git add .; git commit -qm one; git tag v1
  git checkout -qb side; echo side >sub/file; git commit -qam side; git checkout -q main
  echo two >sub/file; git commit -qam two; git clone -q --bare . ../repo.git`;

/** Archives and a git repository, served on loopback. Below `/private`, the server wants `LOGIN`. */
export async function serveSources() {
  const folder = mkdtempSync(join(tmpdir(), "sources-"));
  const outside = mkdtempSync(join(tmpdir(), "outside-"));
  const who = { GIT_AUTHOR_NAME: "a", GIT_COMMITTER_NAME: "a", EMAIL: "a@example.com" };
  const env = {
    PATH: process.env.PATH,
    LC_ALL: "C.UTF-8",
    OUTSIDE: outside,
    MADE: join(import.meta.dirname, "archives.tar.gz"),
    ...who,
  };
  execFileSync("sh", ["-ec", `chmod 777 "$OUTSIDE"; ${MAKE}`], { cwd: folder, env });
  const requests = [];

  async function handle(request, response) {
    requests.push(request);
    const url = new URL(request.url, "http://any");
    const path = url.pathname.replace(/^\/private/, "");
    const isKnown = request.headers.authorization === `Basic ${btoa(decodeURIComponent(LOGIN))}`;
    if (path !== url.pathname && !isKnown) response.writeHead(401).end();
    else if (path.startsWith("/stalls")) response.writeHead(200).write("half");
    else if (path === "/breaks")
      response.writeHead(200, { "Content-Length": 9 }).write("half", () => response.destroy());
    else if (path === "/moved") response.writeHead(302, { Location: url.searchParams.get("to") }).end();
    else if (path.startsWith("/repo.git/")) await answerAsGit(request, response, folder, path, url.search.slice(1));
    else if (existsSync(join(folder, path))) response.end(readFileSync(join(folder, path)));
    else response.writeHead(404).end();
  }

  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    ...{ requests, outside, handle },
    url: `http://127.0.0.1:${server.address().port}`,
    sum: (name, algorithm) =>
      createHash(algorithm)
        .update(readFileSync(join(folder, name)))
        .digest("hex"),
    close() {
      server.close().closeAllConnections();
      for (const path of [folder, outside]) rmSync(path, { recursive: true });
    },
  };
}

async function answerAsGit(request, response, GIT_PROJECT_ROOT, PATH_INFO, QUERY_STRING) {
  const env = {
    ...{ GIT_PROJECT_ROOT, PATH_INFO, QUERY_STRING, PATH: process.env.PATH, GIT_HTTP_EXPORT_ALL: "1" },
    ...{ REQUEST_METHOD: request.method, CONTENT_TYPE: request.headers["content-type"] },
  };
  const git = spawn("git", ["http-backend"], { env });
  request.pipe(git.stdin.on("error", () => {}));
  const answer = await buffer(git.stdout);
  const end = answer.indexOf("\r\n\r\n");
  const headers = `${answer.subarray(0, end)}`.split("\r\n").flatMap((line) => line.split(": "));
  response.writeHead(200, headers).end(answer.subarray(end + 4));
}

/** By path, the mode and the text of all below `root`, but for what is in `.git`. */
export function describeTree(root) {
  const describe = (path) => {
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return `-> ${readlinkSync(path)}`;
    return `${(stats.mode & 0o7777).toString(8)} ${stats.isFile() ? readFileSync(path, "latin1") : "/"}`.trim();
  };
  const paths = readdirSync(root, { recursive: true }).filter((path) => !path.includes(".git/"));
  return Object.fromEntries(paths.sort().map((path) => [path, describe(join(root, path))]));
}
