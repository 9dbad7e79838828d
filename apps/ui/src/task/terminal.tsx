import { useEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../api/client.ts";
import { Empty } from "../parts/layout.tsx";

/** Nothing runs until asked, so following a link never starts a command. */
export function Terminal({ id, task, isRunning }: { id: string; task: string; isRunning: boolean }) {
  const [session, setSession] = useState<{ argv: string[] } | undefined>(undefined);
  const [note, setNote] = useState("");
  const holder = useRef<HTMLDivElement>(null);
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    const element = holder.current;
    if (!session || !element) return;
    const over = new AbortController();
    const leave = (): void => button.current?.focus();
    setNote("Shift+Tab leaves the terminal.");
    import("./shell.ts")
      .then(({ runShell }) => runShell({ id, task, ...session, element, leave, signal: over.signal }))
      .catch(messageOf)
      .then((ending) => over.signal.aborted || setNote(ending));
    return () => over.abort();
  }, [session]);
  if (!isRunning && !session)
    return <Empty>The task is not running, so there is nothing to enter. See its events.</Empty>;
  const start = (form: HTMLFormElement): void =>
    setSession({ argv: `${new FormData(form).get("command")}`.trim().split(/\s+/) });
  return (
    <div class="card">
      <form
        class="row tools"
        onSubmit={(event) => {
          event.preventDefault();
          start(event.currentTarget);
        }}
      >
        <input
          name="command"
          aria-label="Command"
          defaultValue="/bin/sh"
          pattern="[^'&quot;]*"
          title="Words with spaces between, and no quotes"
          required
        />
        <button ref={button} type="submit" class="primary">
          Connect
        </button>
        <span class="soft" role="status">
          {note || "It runs in the task's cgroup and namespaces, as the task's user."}
        </span>
      </form>
      <div ref={holder} class="terminal-pane" hidden={!session} />
    </div>
  );
}
