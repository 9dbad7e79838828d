import type { JobRef } from "./api/records.ts";
import { Cell, useCell } from "./cell.ts";

export const address = new Cell(new URL(location.href));

export function go(target: string, how: "pushState" | "replaceState" = "pushState"): void {
  history[how](null, "", target);
  address.value = new URL(location.href);
}

/** Makes the page's own links change the view without loading anything. */
export function followLinks(): void {
  addEventListener("popstate", () => {
    address.value = new URL(location.href);
  });
  addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a[href^='/ui/']") : null;
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(link.getAttribute("href") ?? "");
  });
}

/** This view's address, with some parameters set, or removed if empty. */
export function here(changes: Readonly<Record<string, string>>): string {
  const url = new URL(address.value);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  return url.pathname + url.search;
}

export function useParameter(name: string): string {
  return useCell(address).searchParams.get(name) ?? "";
}

/** The paths are those of Nomad's own page, which `nomad ui` opens. */
export const jobLink = ({ ID, Namespace }: JobRef): string =>
  `/ui/jobs/${encodeURIComponent(ID)}@${encodeURIComponent(Namespace)}`;

export const taskLink = (allocationId: string, task?: string): string =>
  `/ui/allocations/${allocationId}${task ? `?task=${encodeURIComponent(task)}` : ""}`;
