import { type Execution, type Functions, func, toBytes } from "@cgwarden/gotemplate";
import { bytewise, joined, ofText, sprig } from "./support.ts";

/** Go changes case a character at a time, so "ß" never becomes "SS". */
const byCharacter = (change: (char: string) => string) => (text: string) =>
  text.replace(/[ -~]+|[^ -~]/gu, (part) => (change(part).length === part.length ? change(part) : part));
const upper = byCharacter((char) => char.toUpperCase());
const lower = byCharacter((char) => char.toLowerCase());

const WORD = /\p{N}+\p{Ll}[\p{Ll}\p{N}]*|(?:\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+)(?:\p{N}+(?![\p{N}\p{Ll}]))?|\p{N}+/gu;

function connected(text: string, connector: string): string {
  let end = -1;
  return text.replace(/[-_\s]/g, connector).replace(WORD, (word, at: number) => {
    const touches = at === end;
    end = at + word.length;
    return (touches ? connector : "") + lower(word);
  });
}

function pascalCase(text: string): string {
  const start = text.search(/[^-_\s]|$/);
  const rest = text
    .slice(start)
    .replace(
      /(?:^|[-_\s])([^-_\s])(\p{Lu}*)/gu,
      (_, first: string, capitals: string) => upper(first) + lower(capitals),
    );
  return text.slice(0, start) + rest;
}

function abbreviate(bytes: string, wanted: number, width: number): string {
  if (bytes.length <= width) return bytes;
  const offset = Math.min(wanted, bytes.length - (width - 3));
  if (offset <= 4) return `${bytes.slice(0, width - 3)}...`;
  const rest = bytes.slice(offset);
  return `...${abbreviate(rest, 0, width - 3)}`;
}

function wrap(text: string, columns: bigint, lineEnd: string, cutsWords: boolean, run: Execution): string {
  const width = Math.max(1, Number(columns));
  run.spend(text.length / 4);
  return bytewise(text, (bytes) => {
    const lines: string[] = [];
    let at = 0;
    while (bytes.length - at > width) {
      if (bytes[at] === " ") {
        at++;
        continue;
      }
      const space = bytes.slice(at, at + width + 1).lastIndexOf(" ");
      const end = space >= 0 ? at + space : cutsWords ? at + width : bytes.indexOf(" ", at + width);
      if (end < 0) break;
      lines.push(bytes.slice(at, end));
      at = bytes[end] === " " ? end + 1 : end;
    }
    return joined([...lines, bytes.slice(at)], toBytes(lineEnd || "\n").toString("latin1"), run);
  });
}

function shuffle(text: string): string {
  const chars = [...text];
  for (let last = chars.length - 1; last > 0; last--) {
    const other = Math.floor(Math.random() * (last + 1));
    [chars[last], chars[other]] = [chars[other] ?? "", chars[last] ?? ""];
  }
  return chars.join("");
}

export const functions: Functions = {
  toLower: ofText(lower),
  toUpper: ofText(upper),
  toTitle: ofText((text) =>
    text.replace(/[\p{L}\p{N}_](?:['.:’]?[\p{L}\p{M}\p{N}_])*/gu, (word) => word.replace(/\p{L}/u, upper)),
  ),
  ...sprig({
    lower: ofText(lower),
    upper: ofText(upper),
    title: ofText((text) => text.replace(/(?<=^|[^\w\x80-\u{10ffff}]|\s)\p{L}/gu, upper)),
    untitle: ofText((text) => text.replace(/(?<!\S)\S/gu, lower)),
    swapcase: ofText((text) => text.replace(/\p{L}/gu, (char) => (lower(char) === char ? upper(char) : lower(char)))),
    initials: ofText((text) => text.match(/(?<!\S)\S/gu)?.join("") ?? ""),
    nospace: ofText((text) => text.replace(/\p{White_Space}/gu, "")),
    snakecase: ofText((text) => connected(text, "_")),
    kebabcase: ofText((text) => connected(text, "-")),
    camelcase: ofText(pascalCase),
    shuffle: ofText(shuffle),
    abbrev: func(["int", "string"], (width, text) =>
      width < 4n ? text : bytewise(text, (bytes) => abbreviate(bytes, 0, Number(width))),
    ),
    abbrevboth: func(["int", "int", "string"], (offset, width, text) =>
      width < (offset > 0n ? 7n : 4n) ? text : bytewise(text, (it) => abbreviate(it, Number(offset), Number(width))),
    ),
    wrap: func(["int", "string"], (width, text, run) => wrap(text, width, "\n", false, run)),
    wrapWith: func(["int", "string", "string"], (width, lineEnd, text, run) => wrap(text, width, lineEnd, true, run)),
  }),
};
