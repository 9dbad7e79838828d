import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { address, useParameter } from "../address.ts";
import type { Loaded } from "../api/live.ts";
import { span } from "../format.ts";

export type Tone = "bad" | "warn" | "calm" | "idle";

interface Parent {
  children?: ComponentChildren;
}

export function Heading({ title, about, children }: Parent & { title: string; about?: ComponentChildren }) {
  useEffect(() => {
    document.title = `${title} · cgwarden`;
  }, [title]);
  return (
    <div class="heading">
      <div>
        <h1>{title}</h1>
        {about && <p class="about">{about}</p>}
      </div>
      <div class="row">{children}</div>
    </div>
  );
}

export function Section({ title, actions, children }: Parent & { title: string; actions?: ComponentChildren }) {
  return (
    <section class="card">
      <div class="heading">
        <h2>{title}</h2>
        <div class="row">{actions}</div>
      </div>
      {children}
    </section>
  );
}

export const Empty = ({ children }: Parent) => <p class="empty">{children}</p>;

export const Problem = ({ text }: { text: string | undefined }) =>
  text ? (
    <p role="alert" class="callout bad problem">
      {text}
    </p>
  ) : null;

/** What stands in for a value that has not come. */
export function Pending({ of: { refusal } }: { of: Loaded<unknown> }) {
  return refusal ? <Problem text={refusal.message} /> : <Empty>Loading…</Empty>;
}

const TONES: Readonly<Record<string, Tone>> = {
  running: "calm",
  successful: "calm",
  success: "calm",
  healthy: "calm",
  eligible: "calm",
  pending: "warn",
  paused: "warn",
  warning: "warn",
  draining: "warn",
  ineligible: "warn",
  failed: "bad",
  failure: "bad",
  unhealthy: "bad",
  problem: "bad",
};

export function Status({ word, tone = TONES[word] ?? "idle" }: { word: string; tone?: Tone }) {
  return <span class={`status ${tone}`}>{word}</span>;
}

export function Ago({ nanoseconds }: { nanoseconds: number }) {
  const date = new Date(nanoseconds / 1e6);
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {span(Date.now() - date.getTime())} ago
    </time>
  );
}

export function Meter({ label, part, whole, text }: { label: string; part: number; whole: number; text: string }) {
  return (
    <div class="meter">
      <span>{label}</span>
      <span class="soft">{text}</span>
      <Bar share={whole > 0 ? part / whole : 0} />
    </div>
  );
}

export function Bar({ share }: { share: number }) {
  return (
    <span class="bar">
      <span style={{ width: `${Math.min(100, 100 * share)}%` }} />
    </span>
  );
}

/** Views of one thing, each with an address. Only the parameter `task` carries over from one to the next. */
export function Tabs({ views }: { views: Readonly<Record<string, ComponentChildren>> }) {
  const [asked, task] = [useParameter("tab"), useParameter("task")];
  const names = Object.keys(views);
  const shown = names.find((name) => name.toLowerCase() === asked) ?? names[0] ?? "";
  const link = (name: string): string =>
    `${address.value.pathname}?${new URLSearchParams({ ...(task && { task }), tab: name.toLowerCase() })}`;
  return (
    <>
      <nav class="tabs" aria-label="Views">
        {names.map((name) => (
          <a key={name} href={link(name)} aria-current={name === shown && "page"}>
            {name}
          </a>
        ))}
      </nav>
      {views[shown]}
    </>
  );
}
