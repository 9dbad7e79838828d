import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../api/client.ts";
import { changes } from "../api/live.ts";
import { Cell, useCell } from "../cell.ts";
import { Problem } from "./layout.tsx";

const notice = new Cell({ text: "" });

export function Notice() {
  const shown = useCell(notice);
  useEffect(() => {
    const timer = shown.text
      ? setTimeout(() => {
          notice.value = { text: "" };
        }, 6000)
      : undefined;
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div role="status" class="notice">
      {shown.text && <p>{shown.text}</p>}
    </div>
  );
}

interface Props {
  label: string;
  question: string;
  /** What is said once it has worked. */
  done: string;
  destroys?: boolean;
  run(form: FormData): Promise<unknown>;
  /** What will happen, and any fields. */
  children?: ComponentChildren;
}

/** A button that asks before it changes anything. A refusal is shown in the dialog, which keeps what was typed. */
export function Action(props: Props) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        {props.label}
      </button>
      {isOpen && <Question {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

function Question({ label, question, done, destroys, run, children, onClose }: Props & { onClose(): void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [{ isBusy, problem }, setState] = useState<{ isBusy?: boolean; problem?: string }>({});
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const submit = async (form: HTMLFormElement): Promise<void> => {
    if (isBusy) return;
    setState({ isBusy: true });
    try {
      await run(new FormData(form));
      notice.value = { text: done };
      dialog.current?.close();
    } catch (error) {
      setState({ problem: messageOf(error) });
    }
    changes.value++;
  };
  return (
    <dialog ref={dialog} aria-label={question} onClose={onClose}>
      <form
        class="fields"
        onSubmit={(event) => {
          event.preventDefault();
          void submit(event.currentTarget);
        }}
      >
        <h2>{question}</h2>
        {children}
        <Problem text={problem} />
        <div class="row end">
          <button type="button" onClick={() => dialog.current?.close()}>
            {isBusy ? "Close" : "Cancel"}
          </button>
          <button type="submit" class={destroys ? "danger" : "primary"} aria-disabled={isBusy}>
            {isBusy ? "Working…" : label}
          </button>
        </div>
      </form>
    </dialog>
  );
}
