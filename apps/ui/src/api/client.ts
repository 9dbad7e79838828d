import { Cell } from "../cell.ts";
import type { JobRef } from "./records.ts";

const TOKEN_KEY = "cgwarden.token";

export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Goes up whenever the agent must be asked again who we are. */
export const session = new Cell(0);

export const hasToken = (): boolean => sessionStorage.getItem(TOKEN_KEY) !== null;

/** The token is kept for this tab alone, and never in a cookie, which other ports of the host would be sent. */
export function setToken(token: string | undefined): void {
  if (token) sessionStorage.setItem(TOKEN_KEY, token);
  else sessionStorage.removeItem(TOKEN_KEY);
  session.value++;
}

/** Resolves with a successful reply, unread. */
export async function open(
  path: string,
  init: RequestInit = {},
  token = sessionStorage.getItem(TOKEN_KEY),
): Promise<Response> {
  const headers: Record<string, string> = token ? { "X-Nomad-Token": token } : {};
  const response = await fetch(`/v1/${path}`, { ...init, headers, cache: "no-store" });
  // A proxy answers so for an agent that is away, where fetch itself would throw this.
  if ([502, 503, 504].includes(response.status)) throw new TypeError(response.statusText);
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response;
}

export async function get<T>(path: string, signal?: AbortSignal): Promise<T> {
  return (await open(path, { signal })).json();
}

export async function send<T>(path: string, body: object = {}, method = "PUT"): Promise<T> {
  return JSON.parse((await (await open(path, { method, body: JSON.stringify(body) })).text()) || "null");
}

/** Gives each piece of a long reply to `take`, as text, with the number of its bytes. */
export async function stream(
  path: string,
  signal: AbortSignal,
  take: (text: string, size: number) => void,
): Promise<void> {
  const reader = (await open(path, { signal })).body?.getReader();
  const decoder = new TextDecoder();
  for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read())
    take(decoder.decode(piece.value, { stream: true }), piece.value.length);
}

export function withQuery(path: string, parameters: Readonly<Record<string, string | number | boolean>>): string {
  return `${path}?${new URLSearchParams(Object.entries(parameters).map(([name, value]) => [name, `${value}`]))}`;
}

export function jobPath({ ID, Namespace }: JobRef, ending = "", parameters = {}): string {
  return withQuery(`job/${encodeURIComponent(ID)}${ending}`, { namespace: Namespace, ...parameters });
}

export function messageOf(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  return error instanceof TypeError ? "The agent did not answer. Check that it is running." : `${error}`;
}

export const pause = (milliseconds: number): Promise<void> => new Promise((done) => setTimeout(done, milliseconds));
