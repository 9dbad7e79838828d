import { messageOf } from "../../../model/errors.ts";
import type { ServiceOwner } from "../owner.ts";
import type { PlannedCheck } from "../plan.ts";
import { grpcProbe } from "./grpc.ts";
import { httpProbe } from "./http.ts";
import { failure, type Probe } from "./probe.ts";
import { scriptProbe } from "./script.ts";
import { tcpProbe } from "./tcp.ts";

/** A check that cannot be made gets a probe that fails and says why. */
export function probeFor({ check, endpoint }: PlannedCheck, owner: ServiceOwner, likeConsul: boolean): Probe {
  try {
    if (check.Type === "script") {
      const task = owner.taskNamed(check.TaskName);
      if (!task) throw new Error(`the group has no task ${JSON.stringify(check.TaskName)}`);
      return scriptProbe(check, task);
    }
    if (typeof endpoint === "string") throw new Error(endpoint);
    const target = { host: endpoint.host || "127.0.0.1", port: endpoint.port };
    if (check.Type === "tcp") return tcpProbe(target);
    return check.Type === "grpc" ? grpcProbe(check, target) : httpProbe(check, target, likeConsul);
  } catch (error) {
    return (finish) => {
      finish(failure(messageOf(error)));
      return () => undefined;
    };
  }
}
