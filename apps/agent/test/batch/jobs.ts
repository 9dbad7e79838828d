import { jobFile } from "../cluster/client-node.ts";

const withBlock = (text: string, block: string): string => text.replace('group "main"', `${block}\ngroup "main"`);

/** Prints its payload and its meta, one key of which has the name of the field that holds the payload. */
export const RESIZE: string = withBlock(
  jobFile("resize", {
    type: "batch",
    script: 'cat local/in/data; echo " $NOMAD_META_size [$NOMAD_META_Payload]"',
    task: 'dispatch_payload {\nfile = "in/data"\n}',
  }),
  'parameterized {\nmeta_required = ["size"]\nmeta_optional = ["Payload"]\n}',
);

export function periodicJob(name: string, cron: string, zone: string = "UTC"): string {
  const block = `periodic {\ncrons = [${JSON.stringify(cron)}]\ntime_zone = "${zone}"\n}`;
  return withBlock(jobFile(name, { type: "batch", script: "echo launched" }), block);
}

export const WITH_ACTION: string = jobFile("web", {
  task: 'action "greet" {\ncommand = "/bin/sh"\nargs = ["-c", "echo hello $NOMAD_JOB_ID; exit 3"]\n}',
});
