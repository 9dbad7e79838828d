/** One directive of a format, such as `%-8.2f`. */
export interface Spec {
  readonly verb: string;
  readonly plus?: boolean;
  readonly minus?: boolean;
  readonly sharp?: boolean;
  readonly space?: boolean;
  readonly zero?: boolean;
  readonly width?: number | undefined;
  readonly precision?: number | undefined;
  /** `%+v` */
  readonly namesFields?: boolean;
  /** `%#v` */
  readonly isGoSyntax?: boolean;
}

export function pad(text: string, { width, minus, zero }: Spec): string {
  const missing = width ? width - [...text.slice(0, 2 * width)].length : 0;
  if (missing <= 0) return text;
  return minus ? text + " ".repeat(missing) : (zero ? "0" : " ").repeat(missing) + text;
}

export const padWithSpaces = (text: string, spec: Spec): string => pad(text, { ...spec, zero: false });

export const signOf = (isNegative: boolean, { plus, space }: Spec): string =>
  isNegative ? "-" : plus ? "+" : space ? " " : "";
