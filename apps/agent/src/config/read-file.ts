import { type Data, type Diagnostic, type Member, type Place, parseHcl1, parseJson, type Source } from "@cgwarden/hcl";
import { diagnose, isJson, quote, suggest } from "@cgwarden/hcl/internal";
import { BadSetting, occurrences } from "./readers.ts";
import { IGNORED, isMisplaced, LABELLED, OPEN_BLOCKS, type Path, READERS, UNENFORCED } from "./settings.ts";

export interface Written {
  readonly path: Path;
  readonly value: unknown;
  readonly place: Place;
}

export interface Findings {
  readonly errors: Diagnostic[];
  readonly warnings: Diagnostic[];
}

const KNOWN = [...Object.keys(READERS), ...IGNORED, ...UNENFORCED];
const MAX_FINDINGS = 100;
/** The block alone turns these on. */
const ON_BY_BLOCK = ["plugin.podman", "plugin.qemu", "plugin.nomad-device-nvidia"];

/** The settings of one file, in order. */
export function readSettings(source: Source, findings: Findings): Written[] {
  const written: Written[] = [];
  const unused = new Map<string, { readonly place: Place; readonly advice: string; readonly labels: string[] }>();
  const note = (list: Diagnostic[], message: string, place: Place): void => {
    if (list.length < MAX_FINDINGS) list.push(diagnose(message, place));
  };

  function visitBlock(data: Data, block: string, place: Place): void {
    // JSON may give a block as a list of them.
    for (const record of occurrences(data)) {
      if (record.kind !== "record")
        note(findings.errors, `${block} must be a block: ${block.split(".").at(-1)} { ... }`, place);
      else if (block === "consul" || block === "vault") visitCluster(block, record.members, place);
      else for (const member of record.members) visit(member, block);
    }
  }

  function visitCluster(block: string, members: readonly Member[], place: Place): void {
    const name = members.find(({ key }) => key === "name")?.value;
    if (name?.kind === "scalar" && name.value && name.value !== "default") {
      note(
        findings.warnings,
        `${block} ${quote(`${name.value}`)} has no effect: only the default cluster is used.`,
        place,
      );
      return;
    }
    // As in Nomad, the block alone has a client look for its servers there.
    if (block === "consul") written.push({ path: "consul.client_auto_join", value: true, place });
    for (const member of members) if (member.key !== "name") visit(member, block);
  }

  function visit(member: Member, block: string): void {
    const { value } = member;
    const key =
      block === "client.options"
        ? member.key.replace("whitelist", "allowlist").replace("blacklist", "denylist")
        : member.key;
    const path = (block ? `${block}.${key}` : key).replace("plugin.nomad-driver-", "plugin.");
    if (ON_BY_BLOCK.includes(path))
      written.push({ path: `${path}.config.enabled` as Path, value: true, place: member });
    if ((value.kind === "scalar" && value.value === null) || findings.errors.length >= MAX_FINDINGS) return;
    if (Object.hasOwn(READERS, path)) {
      try {
        written.push({ path: path as Path, value: READERS[path as Path](value), place: member });
      } catch (error) {
        if (!(error instanceof BadSetting)) throw error;
        note(findings.errors, `${path} ${error.message}`, member);
      }
    } else if (UNENFORCED.includes(path)) {
      if (isSet(value))
        note(findings.errors, `${path} is not supported, and to ignore it would allow what it forbids.`, member);
    } else if (!IGNORED.includes(path) && KNOWN.some((known) => known.startsWith(`${path}.`))) {
      visitBlock(value, path, member);
    } else if (IGNORED.includes(path) || OPEN_BLOCKS.includes(block)) {
      const advice = isMisplaced(path)
        ? " It belongs in client { }."
        : IGNORED.includes(path)
          ? ""
          : suggest(key, namesIn(block));
      const seen = unused.get(path) ?? { place: member, advice, labels: [] };
      unused.set(path, seen);
      for (const inner of membersOf(value)) {
        if (LABELLED.includes(path)) seen.labels.push(quote(inner.key));
        else if (Object.hasOwn(READERS, `${path}.${inner.key}`)) visit(inner, path);
      }
    } else {
      note(
        findings.errors,
        `${quote(key)} is not a setting${block && ` of ${block}`}.${suggest(key, namesIn(block))}`,
        member,
      );
    }
  }

  const data = isJson(source) ? parseJson(source) : parseHcl1(source);
  visitBlock(data, "", data);
  for (const [path, { place, advice, labels }] of unused) {
    const names = labels.length > 0 ? ` ${labels.slice(0, MAX_FINDINGS).join(", ")}` : "";
    note(findings.warnings, `${path}${names} has no effect in cgwarden.${advice}`, place);
  }
  return written;
}

function namesIn(block: string): string[] {
  const prefix = block && `${block}.`;
  const rests = KNOWN.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
  return block === "client.options" ? rests : rests.map((rest) => rest.replace(/\..*/, ""));
}

function membersOf(data: Data): readonly Member[] {
  return occurrences(data).flatMap((item) => (item.kind === "record" ? item.members : []));
}

function isSet(data: Data): boolean {
  if (data.kind === "scalar") return Boolean(data.value) && data.value !== "false";
  return (data.kind === "list" ? data.items : data.members).length > 0;
}
