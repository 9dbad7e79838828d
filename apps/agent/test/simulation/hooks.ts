// Hooks that make something outside the agent, as a network or a registration would be, so that it can be seen to leak.
import { FEATURES } from "../../src/node/features.ts";
import type { Features } from "../../src/ports/features.ts";
import type { AllocationScope, HookEntry, TaskScope } from "../../src/ports/hook.ts";
import type { World } from "./world.ts";

/** A call that takes time, and that the agent may not outlive. */
type Outside = (effect: () => Promise<void>) => Promise<void>;

const SHARED_HOOKS = ["first", "second"];
const OWN_HOOKS = ["early", "late"];

/** What the hooks of a task and of its allocation make for it, in their order. */
export function madeFor(allocationId: string, task: string): string[] {
  return [
    ...SHARED_HOOKS.map((name) => `${allocationId} ${name}`),
    ...OWN_HOOKS.map((name) => `${allocationId}.${task} ${name}`),
  ];
}

function maker(world: World, outside: Outside, name: string): HookEntry<AllocationScope | TaskScope> {
  return {
    name,
    blocks: [],
    wanted: () => true,
    load: async () => (scope, saved) => {
      const { ID } = scope.allocation;
      const task = "task" in scope ? scope.task.Name : undefined;
      const thing = `${ID}${task ? `.${task}` : ""} ${name}`;
      const additions = { env: new Map([[name, thing]]) };
      return {
        async prestart() {
          // The others rely on `stop` being called for whatever an earlier agent may have begun.
          if (name === "second") await saved.set(thing);
          await outside(async () => void world.made.add(thing));
          return additions;
        },
        restore: () => outside(async () => {}).then(() => additions),
        prekill: () => outside(async () => {}),
        stop: () =>
          outside(async () => {
            if (world.faults.length > 0 && world.dice.oneIn(3)) throw new Error("EIO");
            const users = world
              .living()
              .filter((each) => each.allocationId === ID && (task ?? each.task) === each.task);
            if (users.length > 0) world.violate(`${thing} is stopped under pid ${users[0]?.process.pid}`);
            const all = madeFor(ID, task ?? "");
            const later = all.slice(all.indexOf(thing) + 1).find((each) => world.made.has(each));
            if (later) world.violate(`${thing} is stopped before ${later}`);
            if (name === "second" && world.made.has(thing) && saved.get() !== thing) {
              world.violate(`${thing} has lost its saved state`);
            }
            world.made.delete(thing);
          }),
      };
    },
  };
}

export function featuresWithHooks(world: World, outside: Outside): Features {
  const { beforeCgroup, afterCgroup } = FEATURES.taskHooks;
  return {
    ...FEATURES,
    allocationHooks: SHARED_HOOKS.map((name) => maker(world, outside, name)),
    taskHooks: {
      beforeCgroup: [...beforeCgroup, maker(world, outside, "early")],
      afterCgroup: [...afterCgroup, maker(world, outside, "late")],
    },
  };
}
