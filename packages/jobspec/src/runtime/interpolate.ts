/** Gives the value of a name such as `attr.kernel.name`, `meta.rack`, `node.class` or `NOMAD_ALLOC_ID`. */
export type Resolver = (name: string) => string | undefined;

/** Fills in each `${name}`, as Nomad does in `env`, `meta` and paths. An unknown name stays, and no value is rescanned. */
export function interpolate(text: string, resolve: Resolver): string {
  return text.replace(/\$\{([\w.-]+)\}/g, (written, name: string) => resolve(name) ?? written);
}

/** Nomad reads a driver's settings as HCL templates, which adds escapes, spaces and `env["a.b"]` to the plain form. */
export function interpolateSetting(text: string, fill: (reference: string) => string): string {
  const pattern = /\$\$\{|%%\{|\$\{ *(?:([\w.-]+)|env\["([\w.-]+)"\]) *\}/g;
  return text.replace(pattern, (written, plain: string | undefined, indexed: string | undefined) => {
    const name = plain ?? indexed;
    return name === undefined ? written.slice(1) : fill(`\${${name}}`);
  });
}
