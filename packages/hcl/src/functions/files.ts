export function fileFunctions(_baseDir: string | undefined): Record<string, never> {
  return {};
}
