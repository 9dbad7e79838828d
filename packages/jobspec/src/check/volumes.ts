import { quote, suggest } from "@cgwarden/hcl/internal";
import type { JobType, TaskGroup } from "../job.ts";
import { volumeMountsOf, volumesOf } from "../task-data.ts";
import type { Reporter } from "./reporter.ts";

const ACCESS_MODES = ["reader-only", "writer", "single-writer", "multi-writer"].map((mode) => `single-node-${mode}`);

/** What Nomad would reject too. */
export function checkVolumes(group: TaskGroup, jobType: JobType, reporter: Reporter): void {
  const volumes = volumesOf(group);
  for (const volume of volumes.values()) {
    const { Type, Source, PerAlloc, AccessMode } = volume;
    reporter.oneOf(volume, "Type", "a volume's type", ["host", "csi"]);
    reporter.check(Source, volume, "Source", "a volume needs a source.");
    const isNumbered = jobType !== "system" && jobType !== "sysbatch" && !group.Update?.Canary;
    reporter.check(!PerAlloc || isNumbered, volume, "PerAlloc", "per_alloc is not for system jobs or canaries.");
    if (Type !== "host") continue;
    reporter.check(!volume.MountOptions, volume, "MountOptions", "a host volume takes no mount_options.");
    if (AccessMode) reporter.oneOf(volume, "AccessMode", "a host volume's access_mode", ACCESS_MODES);
    const isWritten = AccessMode === "single-node-reader-only" && !volume.ReadOnly;
    reporter.check(!isWritten, volume, "AccessMode", `${AccessMode} needs read_only = true.`);
  }
  for (const task of group.Tasks) {
    const inTask = reporter.within("task", task);
    for (const mount of volumeMountsOf(task)) {
      const { Volume, PropagationMode, SELinuxLabel } = mount;
      if (!volumes.has(Volume))
        inTask.report(
          mount,
          "Volume",
          `the group has no volume ${quote(Volume)}.${suggest(Volume, [...volumes.keys()])}`,
        );
      if (PropagationMode)
        inTask.oneOf(mount, "PropagationMode", "propagation_mode", ["private", "host-to-task", "bidirectional"]);
      if (SELinuxLabel) inTask.oneOf(mount, "SELinuxLabel", "selinux_label", ["z", "Z"]);
    }
  }
}

/** All but the host volumes of a node's config. */
export function refuseVolumes(group: TaskGroup, reporter: Reporter): void {
  for (const volume of volumesOf(group).values()) {
    const refuse = (field: string, feature: string): void =>
      reporter.report(volume, field, `${feature} is not supported. Use a host_volume of the agent's config.`);
    const dynamic = "which is for dynamic host volumes,";
    if (volume.Type === "csi") refuse("Type", "a CSI volume");
    else if (volume.Sticky) refuse("Sticky", `a volume's "sticky", ${dynamic}`);
    else if (volume.AccessMode === "single-node-single-writer")
      refuse("AccessMode", `the access_mode ${quote(volume.AccessMode)}, ${dynamic}`);
    else if (volume.AttachmentMode && volume.AttachmentMode !== "file-system")
      refuse("AttachmentMode", `the attachment_mode ${quote(volume.AttachmentMode)}, ${dynamic}`);
  }
  for (const task of group.Tasks) {
    const inTask = reporter.within("task", task);
    for (const mount of volumeMountsOf(task))
      inTask.check(
        /[^/.]/.test(mount.Destination),
        mount,
        "Destination",
        'a volume_mount needs a destination below "/".',
      );
  }
}
