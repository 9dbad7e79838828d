import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import { send, withQuery } from "../api/client.ts";
import { fromBase64, toBase64 } from "../base64.ts";

interface Shell {
  readonly id: string;
  readonly task: string;
  readonly argv: readonly string[];
  readonly element: HTMLElement;
  readonly signal: AbortSignal;
  leave(): void;
}

const FRAME_BYTES = 64 * 1024;

/** xterm.js makes style sheets as it opens, and has no option for the nonce that the page's policy asks of them. */
function openWithNonce(terminal: Terminal, element: HTMLElement): void {
  const { nonce } = document.querySelector<HTMLElement>("link[rel=stylesheet]") ?? {};
  const create = document.createElement;
  document.createElement = (tag: string) => Object.assign(create.call(document, tag), tag === "style" && { nonce });
  try {
    terminal.open(element);
  } finally {
    document.createElement = create;
  }
}

/** Resolves with how the command ended. The screen stays until `signal`. */
export async function runShell({ id, task, argv, element, signal, leave }: Shell): Promise<string> {
  const { OneTimeToken } = await send<{ OneTimeToken: { OneTimeSecretID: string } }>("acl/token/onetime");
  if (signal.aborted) return "";
  const terminal = new Terminal({
    fontSize: 13,
    fontFamily: "ui-monospace, monospace",
  });
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  openWithNonce(terminal, element);
  terminal.attachCustomKeyEventHandler((event) => {
    if (event.key !== "Tab" || !event.shiftKey) return true;
    event.preventDefault();
    leave();
    return false;
  });
  const path = withQuery(`/v1/client/allocation/${id}/exec`, { task, tty: true, command: JSON.stringify(argv) });
  const socket = new WebSocket(location.origin.replace("http", "ws") + path, `ott.${OneTimeToken.OneTimeSecretID}`);
  const tell = (frame: object): void =>
    void (socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(frame)));
  const resize = (): void => {
    fit.fit();
    tell({ tty_size: { height: terminal.rows, width: terminal.cols } });
  };
  const resizes = new ResizeObserver(resize);
  resizes.observe(element);
  signal.addEventListener("abort", () => {
    resizes.disconnect();
    socket.close();
    terminal.dispose();
  });
  terminal.onData((text) => {
    const data = new TextEncoder().encode(text);
    for (let at = 0; at < data.length; at += FRAME_BYTES)
      tell({ stdin: { data: toBase64(data.subarray(at, at + FRAME_BYTES)) } });
  });
  let ending = "";
  socket.onopen = () => {
    resize();
    terminal.focus();
  };
  socket.onmessage = ({ data }) => {
    const { stdout, stderr, exited, result } = JSON.parse(data);
    for (const output of [stdout, stderr]) if (output?.data) terminal.write(fromBase64(output.data));
    if (exited) ending = `The command exited with status ${result?.exit_code ?? 0}.`;
  };
  return new Promise((resolve) => {
    socket.onclose = ({ reason }) => resolve(ending || reason || "The connection was lost. Connect again.");
  });
}
