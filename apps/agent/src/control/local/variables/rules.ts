import { UserError } from "../../../model/errors.ts";
import type { VariableItems, VariableRef } from "../../../model/variable.ts";

const LARGEST_BYTES = 65_536;

/** Nomad's limits. */
export function checkVariable({ Namespace, Path }: VariableRef, items: VariableItems): void {
  if (!/^[a-zA-Z0-9-]{1,128}$/.test(Namespace))
    throw new UserError(`invalid namespace ${JSON.stringify(Namespace)}: a variable needs one namespace, by its name`);
  const entries = Object.entries(items);
  if (entries.length === 0) throw new UserError("variable missing required Items object");
  const size = entries.flat().reduce((sum, text) => sum + Buffer.byteLength(text), 0);
  if (size > LARGEST_BYTES) throw new UserError(`variables are limited to 64KiB in total size; this has ${size} bytes`);
  if (!/^[\w~/-]{1,128}$/.test(Path))
    throw new UserError(`invalid path ${JSON.stringify(Path)}: use up to 128 letters, digits and - _ ~ /`);
  if (/^nomad(\/|$)/.test(Path) && !/^nomad\/((jobs|sentinel)(\/|$)|job-templates\/[^/]*$)/.test(Path)) {
    throw new UserError(
      `the path "${Path}" is reserved: under "nomad", use nomad/jobs and below, or nomad/job-templates/NAME`,
    );
  }
}
