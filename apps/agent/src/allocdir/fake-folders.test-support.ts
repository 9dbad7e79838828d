import type { AllocationFolders, TaskFile } from "../ports/folders.ts";

/** Folders that exist only as a map from allocation id to the files written. */
export function createFakeFolders(): AllocationFolders & { readonly files: Map<string, TaskFile[]> } {
  const files = new Map<string, TaskFile[]>();
  return {
    files,
    pathOf: (id) => `/allocs/${id}`,
    build: async (id) => void files.set(id, files.get(id) ?? []),
    write: async (id, _folder, written) => void files.get(id)?.push(...written),
    async read(id, _folder, path) {
      const file = files.get(id)?.findLast((written) => written.path === path);
      return file && Buffer.from(file.content);
    },
    inherit: async (_id, _folders, fromId) => files.has(fromId),
    unpack: () => Promise.reject(new Error("the fake folders unpack nothing")),
    release: async () => {},
    remove: async (id) => void files.delete(id),
  };
}
