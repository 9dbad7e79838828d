import { readDisk } from "../../access/host-stats.ts";
import { AccessError } from "../../model/access-error.ts";
import { type StreamEvent, TOPICS } from "../../wire/events.ts";
import { sendEvents } from "../events/send-events.ts";
import { JSON_TYPE } from "../reply.ts";
import { type Call, Streamed } from "../route.ts";
import { schedulerOf } from "./lookup.ts";

/** Nomad's topics for things that never exist here, so silence is the true answer. */
const SILENT = /^(ACL(Token|Policy|Role|AuthMethod|BindingRule)|CSI(Volume|Plugin)|HostVolume|Operator)$/;
const SERVERS_ONLY = ["Evaluation", "Deployment", "Service"];

export async function streamEvents(call: Call): Promise<Streamed> {
  const { agent, query } = call;
  const namespace = query.text("namespace", "default");
  const asked = query.all("topic");
  const topics = (asked.length > 0 ? asked : ["*"]).map((topic) => readTopic(call, topic));
  const wants = (event: StreamEvent): boolean =>
    (namespace === "*" || event.Namespace === "" || event.Namespace === namespace) &&
    topics.some((fits) => fits(event));
  const request = { wants, index: query.count("index") ?? 0, volume: (await readDisk(agent.dataDir)).Device };
  call.setHeader("Cache-Control", "no-cache");
  return new Streamed(JSON_TYPE, (output) => sendEvents(agent, request, output));
}

function readTopic(call: Call, text: string): (event: StreamEvent) => boolean {
  const [, topic = "", key = "*"] = /^([^:]*)(?::(.+))?$/s.exec(text) ?? [];
  if (topic !== "*" && !TOPICS.some((known) => known === topic) && !SILENT.test(topic)) {
    const known = `${TOPICS.join(", ")} or *, alone or with a key, as in Job:web`;
    throw new AccessError(400, `cgwarden has no event topic ${JSON.stringify(text)}. Ask for ${known}`);
  }
  if (SERVERS_ONLY.includes(topic)) schedulerOf(call);
  return ({ Topic, Key, FilterKeys }) =>
    (topic === "*" || topic === Topic) && (key === "*" || key === Key || FilterKeys?.includes(key) === true);
}
