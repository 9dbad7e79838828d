const FENCED = /^```[\s\S]*?^```$/gm;

/** The targets of a page's links and pictures, but for those with a scheme. */
export function relativeLinks(markdown: string): string[] {
  const prose = markdown.replace(FENCED, "").replace(/(`+).+?\1/g, "");
  return [...prose.matchAll(/\]\(([^)\s]+)/g)].flatMap(([, target = ""]) => (/^[a-z]+:/.test(target) ? [] : [target]));
}

/** What GitHub makes of a page's headings. */
export function anchorsOf(markdown: string): string[] {
  return [...markdown.replace(FENCED, "").matchAll(/^#+ +(.*)$/gm)].map(([, heading = ""]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}
