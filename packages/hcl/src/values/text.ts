/** Sorting a run of marks takes the square of its length. Like Go, and Unicode's stream-safe format, stop at 30. */
const LONGEST_RUN_OF_MARKS = /(\p{M}{30})(?=\p{M})/u;

/** HCL keeps every string in Unicode's composed form. */
export function normalize(text: string): string {
  if (!/[\u0300-\uffff]/.test(text)) return text;
  const pieces = text.split(LONGEST_RUN_OF_MARKS);
  let result = "";
  for (let at = 0; at < pieces.length; at += 2) result += `${pieces[at]}${pieces[at + 1] ?? ""}`.normalize("NFC");
  return result;
}

/** Orders by code point, as Go does. JavaScript's own order puts surrogate pairs too early. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0;
  if (/[\ud800-\udbff]/.test(a) || /[\ud800-\udbff]/.test(b)) return Buffer.compare(Buffer.from(a), Buffer.from(b));
  return a < b ? -1 : 1;
}

/** What a reader would call the characters of a text. */
export function characters(text: string): string[] {
  if (!/[\u0300-\uffff]|\r/.test(text)) return text.split("");
  const segmenter = new Intl.Segmenter();
  const result: string[] = [];
  // In pieces, because each step of the segmenter costs as much as its whole input.
  for (let at = 0; at < text.length; ) {
    const piece = Array.from(segmenter.segment(text.slice(at, at + 256)), ({ segment }) => segment);
    if (at + 256 < text.length && piece.length > 2) piece.length -= 2;
    for (const segment of piece) at += segment.length;
    result.push(...piece);
  }
  return result;
}
