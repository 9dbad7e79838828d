import { spawnSync } from "node:child_process";
import { availableParallelism, cpus, loadavg } from "node:os";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import * as vm from "@cgwarden/vm";

const usage = `Usage: pnpm bench [--list] [--layout NAME] [a name, or part of one]...

Runs tools/bench/benchmarks/*.bench.ts one at a time. Exits 1 if one fails or misses a target.`;

await vm.command(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { list: { type: "boolean" }, layout: { type: "string" }, help: { type: "boolean", short: "h" } },
  });
  const nameOf = (path: string): string => basename(path, ".bench.ts");
  const all = vm.findFiles(".bench.ts", ["tools/bench/benchmarks"]);
  if (values.help || values.list) {
    console.log(values.help ? usage : all.map(nameOf).join("\n"));
    return 0;
  }
  const matches = (name: string, part: string): boolean =>
    all.map(nameOf).includes(part) ? name === part : name.includes(part);
  const chosen = all.filter(
    (path) => positionals.length === 0 || positionals.some((part) => matches(nameOf(path), part)),
  );
  if (chosen.length === 0) throw new vm.UsageError(`no benchmark matches; there are: ${all.map(nameOf).join(", ")}`);

  console.log(`${cpus()[0]?.model}, ${availableParallelism()} cores, Node ${process.version}`);
  let failed = false;
  for (const { path, header } of vm.loadFiles(chosen, [])) {
    using out = vm.scratchFolder();
    const program = await vm.bundleWithChildren(path, out.path);
    vm.buildCliFor([program]);
    const nomadShares = vm.installNomad(header.nomad);
    const engineShares = vm.unpackEngines(header.engines);
    const env = { ...vm.supportEnv(out.path, nomadShares), ...vm.enginesEnv(engineShares) };
    const announce = (where: string): void =>
      console.log(`\n## ${nameOf(path)} (${where}; load ${loadavg()[0]?.toFixed(1)} at the start)\n`);
    if (header.guest.length === 0) {
      announce("native");
      failed =
        spawnSync(process.execPath, [program], { env: { ...process.env, ...env }, stdio: "inherit" }).status !== 0 ||
        failed;
      continue;
    }
    for (const target of values.layout === undefined ? header.guest : [vm.parseTarget(values.layout)]) {
      announce(`guest ${vm.targetName(target)}, ${(await vm.accelerator()) === "kvm" ? "KVM" : "emulated"}`);
      const result = await vm.runGuest({
        ...header.hardware,
        parallelCpus: true,
        target,
        env,
        script: `node ${vm.shellQuote(program)}`,
        shares: [{ folder: out.path, access: "ro" }, ...nomadShares, ...engineShares],
        signal: AbortSignal.timeout(header.timeoutSeconds * 1000),
        onEvent: (event) => event.type === "output" && console.log(event.line),
      });
      if (result.status === undefined) console.error(`It did not finish. The console ends:\n${result.console}`);
      failed ||= result.status !== 0;
    }
  }
  return failed ? 1 : 0;
});
