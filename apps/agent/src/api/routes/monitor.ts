import { AccessError } from "../../model/access-error.ts";
import { createLog, LOG_LEVELS } from "../../util/log.ts";
import { Outbox } from "../outbox.ts";
import { JSON_TYPE, TEXT } from "../reply.ts";
import { type Call, Streamed } from "../route.ts";
import { found } from "./lookup.ts";

const HEARTBEAT_MS = 10_000;
const MOST_BEHIND = 512;

/** The agent's log from now on, at the caller's own level. As in Nomad, a slow reader loses lines and is told so. */
export function monitor(call: Call): Streamed {
  const { agent, query } = call;
  checkTarget(call);
  if (query.flag("log_include_location")) throw new AccessError(400, "cgwarden does not support log_include_location");
  const level = query.text("log_level", "info");
  const logLevel = LOG_LEVELS.find((known) => known === level.trim().toLowerCase());
  if (!logLevel) throw new AccessError(400, `Unknown log level ${JSON.stringify(level)}. Use ${LOG_LEVELS.join(", ")}`);
  const [logJson, isPlain] = [query.flag("log_json"), query.flag("plain")];
  const tap = found(agent.log.tap, "log");

  return new Streamed(isPlain ? TEXT : JSON_TYPE, async (output) => {
    const outbox = new Outbox<string>();
    let dropped = 0;
    const leave = tap({ logLevel, logJson }, (line) => (outbox.size < MOST_BEHIND ? outbox.add(line) : dropped++));
    try {
      for (let lines: string[] = []; !output.signal.aborted; lines = await outbox.take(HEARTBEAT_MS, output.signal)) {
        if (dropped > 0) lines.push(droppedLine(dropped, logJson));
        dropped = 0;
        const text = Buffer.from(lines.join(""));
        const frame = text.length > 0 ? { Data: text.toString("base64") } : {};
        await output.write(isPlain ? text : Buffer.from(JSON.stringify(frame)));
      }
    } finally {
      leave();
    }
  });
}

function droppedLine(lines: number, logJson: boolean): string {
  let text = "";
  const log = createLog({ logLevel: "warn", logJson }, (line) => (text = line));
  log.warn("this monitor was read too slowly, and lost lines", { lines });
  return text;
}

function checkTarget({ agent: { node, scheduler }, query }: Call): void {
  const serverNames = scheduler ? ["leader", node.ID, node.Name, `${node.Name}.${node.Region}`] : [];
  const [nodeId, serverId] = [query.text("node_id", node.ID), query.text("server_id")];
  if (nodeId !== node.ID || (serverId && !serverNames.includes(serverId)))
    throw new AccessError(404, `This agent has only its own log, which is that of the node ${node.ID}`);
}
