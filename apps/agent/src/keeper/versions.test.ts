import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startReleasedKeeper } from "../../test/support/released-keeper.ts";
import { taskFolder } from "../../test/support/task-launches.ts";
import { connectKeeper } from "./client.ts";
import { LocalHost } from "./host/local-host.ts";
import { KeeperServer } from "./server.ts";
import { PROTOCOL_VERSION } from "./versions.ts";

// This process plays the next release, whose launches have one more field.
vi.mock("./versions.ts", async (original) => {
  const { PROTOCOL_VERSION: present, FIELD_VERSIONS: fields } = await original();
  return {
    PROTOCOL_VERSION: present + 1,
    FIELD_VERSIONS: { ...fields, launch: { ...fields.launch, novelty: present + 1 } },
  };
});

test("a newer agent speaks to the released keeper, and refuses only the task that needs more", async () => {
  const { directory, task, output } = taskFolder();
  const home = join(directory, "keeper");
  const { pid } = startReleasedKeeper(1, home);
  const keeper = await connectKeeper({ directory: home, external: true });
  onTestFinished(() => keeper.close());
  await expect(keeper.start(task("new", "true", { novelty: true }))).rejects.toThrow(
    new RegExp(`speaks protocol 1, which lacks what this task needs: novelty. Run "kill ${pid}"`),
  );
  const run = await keeper.start(task("plain", "echo ran; exit 42", { novelty: undefined }));
  expect([await run.exited, output("plain"), output("new"), keeper.pid]).toEqual([{ code: 42 }, "ran\n", "", pid]);
});

test.each([
  [1, 1],
  [PROTOCOL_VERSION, PROTOCOL_VERSION],
  [PROTOCOL_VERSION + 1, PROTOCOL_VERSION],
])("a newer keeper that is asked for version %i answers with %i", async (asked, answered) => {
  const keeper = new KeeperServer(new LocalHost(), { onAgentGone() {}, onRequest() {} });
  const path = join(taskFolder().directory, "socket");
  const listener = createServer((socket) => keeper.accept(socket)).listen(path);
  const socket = connect(path);
  onTestFinished(() => {
    socket.destroy();
    listener.close();
  });
  socket.write(`{"version":${asked}}\n`);
  expect(JSON.parse(await once(socket, "data")).version).toBe(answered);
  expect(keeper.hasAgent).toBe(asked === answered);
});
