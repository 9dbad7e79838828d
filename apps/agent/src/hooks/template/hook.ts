import { interpolate, parseEnvFile, renderTemplate, type Template } from "@cgwarden/jobspec";
import { confine } from "../../allocdir/task-path.ts";
import type { AllocationFolders, TaskFile } from "../../ports/folders.ts";
import type { Additions, Hook, TaskScope } from "../../ports/hook.ts";

/** Writes the task's templates before its first run, and before each run where the restart policy asks for that. */
export function createTemplateHook(folders: AllocationFolders, scope: TaskScope): Hook {
  let written = false;
  return {
    async prestart(earlier) {
      const { files, env } = render(scope, earlier);
      if (!written || scope.task.RestartPolicy.RenderTemplates) {
        await folders.write(scope.allocation.ID, scope.folder, files);
      }
      written = true;
      return { env };
    },
    restore: async (earlier) => ({ env: render(scope, earlier).env }),
  };
}

function render(scope: TaskScope, earlier: Additions): { files: TaskFile[]; env: Map<string, string> } {
  const [inside, onHost] = [scope.variables(earlier, "task"), scope.variables(earlier, "host")];
  const env = new Map<string, string>();
  const files = (scope.task.Templates ?? []).map((template) => {
    const content = renderTemplate(template, inside);
    if (template.Envvars) for (const [name, value] of Object.entries(parseEnvFile(content))) env.set(name, value);
    return fileFor(template, content, confine(interpolate(template.DestPath, onHost), scope, "template destination"));
  });
  return { files, env };
}

function fileFor({ Perms, Uid, Gid }: Template, content: string, path: string): TaskFile {
  const id = (value: number | null): number | undefined => (value === null || value < 0 ? undefined : value);
  return { path, content, mode: Number.parseInt(Perms || "644", 8), uid: id(Uid), gid: id(Gid) };
}
