/** Input past any of these is refused. Together they keep the worst file well inside a 256 MB heap. */
export const LIMITS = {
  /** One source file, or one file read by `file()`. */
  fileBytes: 4 * 2 ** 20,
  /** Blocks, attributes, expressions and heredoc lines in one file. */
  syntaxItems: 500_000,
  /** Blocks, brackets, templates and values inside one another. */
  nesting: 100,
  /** The work of one scope and its children, and the size of one value: a step is about one value or 16 characters. */
  steps: 2_000_000,
  /** Blocks made by `dynamic`. */
  dynamicBlocks: 10_000,
  /** Arguments of one call, with those from `...`. */
  arguments: 10_000,
} as const;
