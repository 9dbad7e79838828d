import type { Cgroupfs, Location, Nesting } from "@cgwarden/engine";

/** A cgroup that passes controllers to children can have no process, so it does only while it has children. */
export function nesting(fs: Cgroupfs, controllers: () => readonly string[]): Nesting {
  const change = ({ placed }: Location, sign: "+" | "-"): [string, string] => [
    `${placed}/cgroup.subtree_control`,
    controllers()
      .map((name) => sign + name)
      .join(" "),
  ];
  return {
    open: (location) => fs.write(...change(location, "+")),
    close: (location) => void fs.writeIfPresent(...change(location, "-")),
  };
}
