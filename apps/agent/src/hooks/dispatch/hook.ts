import { join } from "node:path";
import { payloadFileOf } from "@cgwarden/jobspec/internal";
import { uncompress } from "snappyjs";
import type { DispatchedJob } from "../../model/batch.ts";
import { UserError } from "../../model/errors.ts";
import { folderName } from "../../model/task-names.ts";
import type { AllocationFolders } from "../../ports/folders.ts";
import type { Hook, TaskScope } from "../../ports/hook.ts";

/** Writes the payload before each run, so that a retry finds it as it was sent. As in Nomad, an empty one makes no file. */
export function createPayloadHook(folders: AllocationFolders, scope: TaskScope): Hook {
  return {
    async prestart() {
      const [content, file] = [payloadOf(scope.allocation.Job), payloadFileOf(scope.task)];
      if (content.length === 0 || file === "") return {};
      const path = join(folderName(scope.task.Name), "local", file);
      if (/^\.\.?(\/|$)/.test(path))
        throw new UserError(`dispatch_payload's file ${JSON.stringify(file)} escapes the allocation's folder`);
      await folders.write(scope.allocation.ID, scope.folder, [{ path, content, mode: 0o755 }]);
      return {};
    },
  };
}

function payloadOf({ Payload, CompressedPayload }: DispatchedJob): Buffer {
  return CompressedPayload
    ? uncompress(Buffer.from(CompressedPayload, "base64"))
    : Buffer.from(Payload ?? "", "base64");
}
