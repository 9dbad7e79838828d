import type { IncomingMessage } from "node:http";
import { messageOf, PassingError, UserError } from "../../../model/errors.ts";
import { formatBytes, formatDuration } from "../../../model/units.ts";
import type { ImageRequest, RegistryAuth } from "../config/container-config.ts";
import { type Engine, EngineRefusal } from "../engine/engine.ts";
import { secretsOf } from "./credentials.ts";
import { parseReference } from "./reference.ts";

interface Message {
  readonly id?: string;
  readonly status?: string;
  readonly error?: string;
  readonly progressDetail?: { readonly current?: number; readonly total?: number };
}

/** What a registry says when asking again would be no use. */
const FINAL =
  /not found|manifest unknown|name unknown|does not exist|denied|unauthorized|authentication required|no basic auth|invalid reference|no matching manifest|invalid username/i;

/** How far a pull has come, by layer. */
export class PullProgress {
  readonly #layers = new Map<string, { done: boolean; bytes: number; totalBytes: number }>();

  note({ id, status = "", progressDetail }: Message): void {
    if (!id || status.startsWith("Pulling from")) return;
    const layer = this.#layers.get(id) ?? { done: false, bytes: 0, totalBytes: 0 };
    this.#layers.set(id, layer);
    if (status === "Downloading")
      [layer.bytes, layer.totalBytes] = [progressDetail?.current ?? 0, progressDetail?.total ?? 0];
    if (status === "Download complete") layer.bytes = layer.totalBytes;
    layer.done ||= status === "Pull complete" || status === "Already exists";
  }

  toString(): string {
    const layers = [...this.#layers.values()];
    if (layers.length === 0) return "waiting for the registry";
    const sum = (field: "bytes" | "totalBytes"): string =>
      formatBytes(layers.reduce((all, layer) => all + layer[field], 0));
    return `${layers.filter(({ done }) => done).length} of ${layers.length} layers, ${sum("bytes")} of ${sum("totalBytes")}`;
  }
}

export interface PullOptions {
  readonly auth: RegistryAuth | undefined;
  readonly progress: PullProgress;
  /** How long the engine may report nothing. */
  readonly silenceMs: number;
  readonly signal: AbortSignal;
}

export async function pullImage(engine: Engine, { name, platform }: ImageRequest, options: PullOptions): Promise<void> {
  const { auth, progress, silenceMs, signal } = options;
  const { repository, version } = parseReference(name);
  const over = new AbortController();
  const end = (): void => over.abort();
  const silence = setTimeout(end, silenceMs);
  signal.addEventListener("abort", end);
  // Go's decoder wants the padding that Node's `base64url` leaves out.
  const encoded = Buffer.from(JSON.stringify(auth ?? {}))
    .toString("base64")
    .replaceAll("+", "-")
    .replaceAll("/", "_");
  const call = {
    what: `pull ${name}`,
    query: { fromImage: repository, tag: version, platform },
    headers: auth && { "X-Registry-Auth": encoded },
    signal: over.signal,
    timeoutMs: Number.POSITIVE_INFINITY,
  };
  try {
    signal.throwIfAborted();
    await engine.stream("POST", "/images/create", call, (reply) =>
      readMessages(reply, (message) => {
        silence.refresh();
        progress.note(message);
      }),
    );
  } catch (error) {
    signal.throwIfAborted();
    if (over.signal.aborted)
      throw new PassingError(
        `cannot pull ${name}: the registry sent nothing for ${formatDuration(silenceMs)} (pull_activity_timeout)`,
      );
    const message = secretsOf(auth).reduce((text, secret) => text.replaceAll(secret, "<redacted>"), messageOf(error));
    throw error instanceof EngineRefusal && FINAL.test(error.message)
      ? new UserError(message)
      : new PassingError(message);
  } finally {
    clearTimeout(silence);
    signal.removeEventListener("abort", end);
  }
}

/** A pull or a load can answer 200, and then report its failure among these lines. */
export async function readMessages(reply: IncomingMessage, onMessage?: (message: Message) => void): Promise<void> {
  let rest = "";
  for await (const chunk of reply.setEncoding("utf8")) {
    const lines = `${rest}${chunk}`.split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines.filter((text) => text.trim())) {
      const message: Message = JSON.parse(line);
      if (message.error) throw new EngineRefusal(message.error, 500);
      onMessage?.(message);
    }
  }
}
