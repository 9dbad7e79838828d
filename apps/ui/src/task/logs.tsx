import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { go, here, useParameter } from "../address.ts";
import { messageOf, pause, Refusal, stream, withQuery } from "../api/client.ts";
import { bytes, counted } from "../format.ts";
import { Empty, Problem } from "../parts/layout.tsx";
import { Search } from "../parts/table.tsx";
import { LineSearch, MOST_MATCHES, patternOf, withoutEscapes } from "./log-text.ts";

const TAIL_BYTES = 128 * 1024;
const REDRAW_MS = 200;

interface View {
  text?: string;
  note?: string;
  problem?: string;
}

/** Reads until `signal`, and leaves in `latest.view` a way to get what should be shown. */
type Reader = (path: string, signal: AbortSignal, latest: { view?: () => View }) => Promise<void>;

const follow: Reader = async (path, signal, latest) => {
  let [text, size] = ["", 0];
  const view = (): View =>
    size < TAIL_BYTES
      ? { text: withoutEscapes(text), note: "Following." }
      : {
          text: withoutEscapes(text.slice(text.slice(0, -1).indexOf("\n") + 1)),
          note: `Following the last ${bytes(TAIL_BYTES)}. A search reads all of the log.`,
        };
  await stream(`${path}&follow=true&origin=end&offset=${TAIL_BYTES}`, signal, (piece, count) => {
    [text, size] = [(text + piece).slice(-TAIL_BYTES), size + count];
    latest.view = view;
  });
};

const searchFor =
  (wanted: string): Reader =>
  async (path, signal, latest) => {
    const search = new LineSearch(wanted);
    let size = 0;
    const view = (verb: string) => (): View => ({
      text: search.lines.join("\n"),
      note: `${verb} ${bytes(size)}: ${counted(search.count, "matching line")}${search.count > MOST_MATCHES ? `, of which the last ${MOST_MATCHES} are shown` : ""}.`,
    });
    // A search starts once the typing has paused.
    await pause(250);
    await stream(path, signal, (piece, count) => {
      search.add(piece);
      size += count;
      latest.view = view("Searching, so far");
    });
    search.add("\n");
    latest.view = view("Searched");
  };

function useLog(path: string, wanted: string): View {
  const [view, setView] = useState<View>({});
  useEffect(() => {
    const over = new AbortController();
    const latest: Parameters<Reader>[2] = {};
    setView({});
    const timer = setInterval(() => {
      if (latest.view) setView(latest.view());
      latest.view = undefined;
    }, REDRAW_MS);
    const read = async (): Promise<void> => {
      for (; !over.signal.aborted; await pause(1000)) {
        try {
          await (wanted ? searchFor(wanted) : follow)(path, over.signal, latest);
          return;
        } catch (error) {
          if (error instanceof Refusal) return setView({ problem: messageOf(error) });
        }
      }
    };
    void read();
    return () => {
      over.abort();
      clearInterval(timer);
    };
  }, [path, wanted]);
  return view;
}

export function Logs({ id, task }: { id: string; task: string }) {
  const [type, wanted] = [useParameter("stream") === "stderr" ? "stderr" : "stdout", useParameter("q")];
  const latest = useLog(withQuery(`client/fs/logs/${id}`, { task, type, plain: true }), wanted);
  // While the reader has scrolled up, what they read stays still.
  const [held, setHeld] = useState<View | undefined>(undefined);
  useEffect(() => setHeld(undefined), [type, wanted]);
  const { text, note, problem } = held ?? latest;
  const pane = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    if (!held) pane.current?.scrollTo(0, pane.current.scrollHeight);
  }, [text, held]);
  const onScroll = ({
    currentTarget: { scrollHeight, scrollTop, clientHeight },
  }: {
    currentTarget: HTMLElement;
  }): void => setHeld(scrollHeight - scrollTop - clientHeight < 8 ? undefined : (held ?? latest));
  const none = wanted
    ? "No line matches so far. Try fewer words, or the other stream."
    : `Nothing has been written to ${type}. Try the other stream.`;
  return (
    <div class="card">
      <div class="row tools">
        <select
          aria-label="Stream"
          value={type}
          onChange={({ currentTarget }) => go(here({ stream: currentTarget.value }))}
        >
          <option value="stdout">stdout</option>
          <option value="stderr">stderr</option>
        </select>
        <Search label="Search the log" />
        {held ? (
          <button type="button" onClick={() => setHeld(undefined)}>
            Go to the end
          </button>
        ) : (
          <span class="soft">{note}</span>
        )}
      </div>
      <Problem text={problem} />
      {text ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <pre ref={pane} class="text" role="log" aria-live="off" aria-label={type} tabIndex={0} onScroll={onScroll}>
          {wanted ? highlighted(text, wanted) : text}
        </pre>
      ) : (
        !problem && <Empty>{none}</Empty>
      )}
    </div>
  );
}

function highlighted(text: string, wanted: string) {
  const parts = text.split(new RegExp(`(${patternOf(wanted).source})`, "i"));
  if (parts.length > 10 * MOST_MATCHES) return text;
  return parts.map((part, place) => (place % 2 ? <mark key={place}>{part}</mark> : part));
}
