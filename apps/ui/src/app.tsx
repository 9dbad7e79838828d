import { useEffect, useRef } from "preact/hooks";
import { address } from "./address.ts";
import { get, hasToken, session, setToken } from "./api/client.ts";
import { followEvents, isAway, useLoaded } from "./api/live.ts";
import type { Self } from "./api/records.ts";
import { useCell } from "./cell.ts";
import { JobList } from "./jobs/job-list.tsx";
import { JobPage } from "./jobs/job-page.tsx";
import { RunJob } from "./jobs/run-job.tsx";
import { NodePage } from "./node/node-page.tsx";
import { Notice } from "./parts/action.tsx";
import { Empty, Heading } from "./parts/layout.tsx";
import { SignIn } from "./sign-in.tsx";
import { TaskPage } from "./task/task-page.tsx";

export function App({ problem }: { problem: string }) {
  const { value: self, refusal } = useLoaded(`${useCell(session)}`, (signal) => get<Self>("agent/self", signal), {
    onEvents: false,
  });
  if (refusal) return <SignIn problem={problem || (hasToken() ? "The agent no longer takes this tab's token." : "")} />;
  return self ? <Shell self={self} /> : <main class="narrow">Waiting for the agent…</main>;
}

function Shell({ self }: { self: Self }) {
  const url = useCell(address);
  const away = useCell(isAway);
  const main = useRef<HTMLElement>(null);
  const shown = useRef(url.pathname);
  useEffect(() => {
    const over = new AbortController();
    void followEvents(over.signal);
    return () => over.abort();
  }, []);
  useEffect(() => {
    if (shown.current === url.pathname) return;
    shown.current = url.pathname;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [url.pathname]);
  const isNode = /^\/ui\/(node|clients)\b/.test(url.pathname);
  return (
    <>
      <header class="top">
        <button type="button" class="skip" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <span class="brand">cgwarden</span>
        <nav class="sections" aria-label="Main">
          <a href="/ui/jobs" aria-current={!isNode && "page"}>
            Jobs
          </a>
          <a href="/ui/node" aria-current={isNode && "page"}>
            Node
          </a>
        </nav>
        <span class="soft host">{self.config.NodeName}</span>
        {hasToken() && (
          <button type="button" onClick={() => setToken(undefined)}>
            Sign out
          </button>
        )}
      </header>
      <div role="status" class="away">
        {away && <p>The agent is away, so what you see may be old. This page will catch up when it is back.</p>}
      </div>
      <main ref={main} tabIndex={-1} key={url.pathname}>
        {isNode ? <NodePage self={self} /> : viewOf(url, self.stats.cgwarden.scheduler === "local")}
      </main>
      <Notice />
    </>
  );
}

/** Under Nomad's servers, `isLocal` is false and jobs are theirs to change. */
function viewOf({ pathname, searchParams }: URL, isLocal: boolean) {
  const [, kind, rest = ""] = /^\/ui\/?([^/]*)\/?(.*?)\/?$/.exec(pathname) ?? [];
  const name = decoded(rest);
  if (!kind || (kind === "jobs" && !name)) return <JobList isLocal={isLocal} />;
  if (kind === "run") return <RunJob />;
  if (kind === "allocations" && name) return <TaskPage id={name} isLocal={isLocal} />;
  if (kind === "jobs") {
    const [, ID = name, Namespace = searchParams.get("namespace") || "default"] = /^(.*)@([\w-]+)$/s.exec(name) ?? [];
    return <JobPage at={{ ID, Namespace }} isLocal={isLocal} />;
  }
  return (
    <>
      <Heading title="No such page" />
      <Empty>
        Go to the <a href="/ui/jobs">jobs</a> or the <a href="/ui/node">node</a>.
      </Empty>
    </>
  );
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
