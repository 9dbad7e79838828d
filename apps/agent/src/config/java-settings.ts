export type JavaConfig = Readonly<Record<never, never>>;

export const defaultJavaConfig: JavaConfig = {};

export const JAVA_READERS = {} as const;

export const JAVA_IGNORED: readonly string[] = [];

type JavaSettings = { [P in keyof typeof JAVA_READERS]?: ReturnType<(typeof JAVA_READERS)[P]> };

export function buildJava(_settings: JavaSettings): JavaConfig {
  return defaultJavaConfig;
}
