export type TemplateConfig = Readonly<Record<never, never>>;

export const defaultTemplateConfig: TemplateConfig = {};

export const TEMPLATE_READERS = {} as const;

export const TEMPLATE_IGNORED: readonly string[] = ["client.template"];

type TemplateSettings = { [P in keyof typeof TEMPLATE_READERS]?: ReturnType<(typeof TEMPLATE_READERS)[P]> };

export function buildTemplate(_settings: TemplateSettings): TemplateConfig {
  return defaultTemplateConfig;
}
