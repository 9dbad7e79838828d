import type { JobFeatures } from "@cgwarden/jobspec";
import { docker, podman } from "../drivers/docker/entries.ts";
import { exec, rawExec } from "../drivers/process/entries.ts";
import { java } from "../drivers/process/java-entry.ts";
import { qemu } from "../drivers/process/qemu-entry.ts";
import { artifact } from "../hooks/artifact/entry.ts";
import { dispatchPayload } from "../hooks/dispatch/entry.ts";
import { gpus } from "../hooks/gpus/entry.ts";
import { identity } from "../hooks/identity/entry.ts";
import { network } from "../hooks/network/entry.ts";
import { secret } from "../hooks/secret/entry.ts";
import { groupServices, taskServices } from "../hooks/services/entries.ts";
import { stickyDisk } from "../hooks/sticky-disk/entry.ts";
import { taskDir } from "../hooks/task-dir/entry.ts";
import { template } from "../hooks/template/entry.ts";
import { vault } from "../hooks/vault/entry.ts";
import { volumes } from "../hooks/volumes/entry.ts";
import type { Features } from "../ports/features.ts";
import { jobFeaturesOf } from "../runner/job-features.ts";

/** A feature is one folder, and one row here. */
export const FEATURES: Features = {
  drivers: [rawExec, exec, java, qemu, docker, podman],
  allocationHooks: [stickyDisk, network, groupServices],
  taskHooks: {
    beforeCgroup: [taskDir],
    afterCgroup: [volumes, gpus, identity, vault, secret, dispatchPayload, artifact, template, taskServices],
  },
};

/** All that cgwarden can do, whatever the host. */
export const JOB_FEATURES: JobFeatures = jobFeaturesOf(FEATURES);
