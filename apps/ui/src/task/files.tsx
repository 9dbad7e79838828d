import { here, useParameter } from "../address.ts";
import { get, open, withQuery } from "../api/client.ts";
import { useLoaded } from "../api/live.ts";
import { bytes } from "../format.ts";
import { Empty, Pending } from "../parts/layout.tsx";
import { Table } from "../parts/table.tsx";

interface Entry {
  Name: string;
  IsDir: boolean;
  Size: number;
  FileMode: string;
  ModTime: string;
}

const SHOWN_BYTES = 256 * 1024;

async function load(id: string, path: string, signal: AbortSignal): Promise<Entry[] | { size: number; text: string }> {
  const route = (verb: string, more = {}): string => withQuery(`client/fs/${verb}/${id}`, { path, ...more });
  const { IsDir, Size: size } = await get<Entry>(route("stat"), signal);
  if (IsDir) return get(route("ls"), signal);
  return { size, text: await (await open(route("readat", { limit: SHOWN_BYTES }), { signal })).text() };
}

export function Files({ id }: { id: string }) {
  const parts = useParameter("path").split("/").filter(Boolean);
  const path = `/${parts.join("/")}`;
  const loaded = useLoaded(path, (signal) => load(id, path, signal), { everyMs: 5000 });
  const link = (names: string[]): string => here({ path: names.join("/"), files: "" });
  const { value } = loaded;
  return (
    <div class="card">
      <nav class="tools" aria-label="Path">
        <a href={link([])}>allocation</a>
        {parts.map((name, place) => (
          <span key={place}>
            {" "}
            / <a href={link(parts.slice(0, place + 1))}>{name}</a>
          </span>
        ))}
      </nav>
      {!value && <Pending of={loaded} />}
      {Array.isArray(value) ? (
        <Table
          name="files"
          rows={value}
          keyOf={({ Name }) => Name}
          empty="This folder is empty. The path above leads back."
          columns={{
            Name: ({ Name, IsDir }) => (
              <a href={link([...parts, Name])}>
                {Name}
                {IsDir && "/"}
              </a>
            ),
            Size: ({ Size, IsDir }) => !IsDir && bytes(Size),
            "Mode?": ({ FileMode }) => <code>{FileMode}</code>,
            "Changed?": ({ ModTime }) => new Date(ModTime).toLocaleString(),
          }}
        />
      ) : (
        value && <Contents {...value} />
      )}
    </div>
  );
}

function Contents({ size, text }: { size: number; text: string }) {
  const whole = (
    <>
      <code>cgwarden alloc fs</code> gets all of it.
    </>
  );
  if (!text) return <Empty>This file is empty. The path above leads back.</Empty>;
  if (text.includes("\0"))
    return (
      <Empty>
        This file of {bytes(size)} is not text. {whole}
      </Empty>
    );
  return (
    <>
      {size > SHOWN_BYTES && (
        <p class="soft">
          The first {bytes(SHOWN_BYTES)} of {bytes(size)}. {whole}
        </p>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre class="text" tabIndex={0}>
        {text}
      </pre>
    </>
  );
}
