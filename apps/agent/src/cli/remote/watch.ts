import { once } from "node:events";
import { createInterface } from "node:readline";
import type { WireEvents } from "../../wire/events.ts";
import { CommandFailure, EXIT_BAD_INPUT } from "../shared/failure.ts";
import { printable } from "../shared/terminal.ts";
import { ApiClient, type Parameters } from "./api-client.ts";
import { describeEvent } from "./describe-event.ts";
import type { ViewOptions } from "./print.ts";
import type { ConnectionOptions } from "./settings.ts";

type EventOptions = ConnectionOptions & ViewOptions & { readonly topic?: readonly string[]; readonly index?: number };

export async function followEvents(job: string | undefined, options: EventOptions): Promise<void> {
  const topics = options.topic ?? ["*"];
  if (job && topics.some((topic) => topic.includes(":")))
    throw new CommandFailure("Name a job, or give a topic a key, but not both.", EXIT_BAD_INPUT);
  const topic = topics.map((name) => (job ? `${name}:${job}` : name));
  let last: number | undefined;
  for await (const line of linesOf(options, "event/stream", { topic, index: options.index })) {
    const { Index = last, Events = [], Error: problem }: WireEvents = JSON.parse(line);
    if (problem) throw new CommandFailure(printable(problem));
    for (const event of Events)
      await print(options.json ? JSON.stringify(event) : printable(describeEvent(event, options)));
    last = Index;
  }
  throw new CommandFailure(`The agent ended the stream.${last ? ` To go on from there, add --index ${last}.` : ""}`);
}

export async function followLog(options: ConnectionOptions & { logLevel: string; json?: boolean }): Promise<void> {
  const parameters = { log_level: options.logLevel, log_json: options.json, plain: true };
  for await (const line of linesOf(options, "agent/monitor", parameters)) await print(printable(line));
  throw new CommandFailure("The agent ended the stream.");
}

/** Ends when the connection does, however that happens. */
async function* linesOf(options: ConnectionOptions, path: string, parameters: Parameters): AsyncGenerator<string> {
  const reply = await new ApiClient(options).open("GET", path, parameters);
  try {
    yield* createInterface({ input: reply });
  } catch (error) {
    if (error !== reply.errored) throw error;
  } finally {
    reply.destroy();
  }
}

async function print(line: string): Promise<void> {
  if (!process.stdout.write(`${line}\n`)) await once(process.stdout, "drain");
}
