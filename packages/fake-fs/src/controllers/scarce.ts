// rdma, misc and net_cls: numbers that are kept, and that limit nothing here.
import { defineState } from "../cgroup.ts";
import { fail } from "../errno.ts";
import { parseUnsigned } from "../parse.ts";
import { belowRoot, type Controller } from "./file.ts";

const rdmaOf = defineState("rdma", () => new Map<string, string>());
const miscOf = defineState("misc", () => new Map<string, string>());
const classOf = defineState("net_cls", () => ({ id: 0n }));
const RDMA_KEYS = ["hca_handle", "hca_object"];

const countOf = (text = ""): string => (/^(max|\d+)$/.test(text) ? text : fail("EINVAL"));

const rdmaFiles = belowRoot({
  "rdma.max": {
    read: (cgroup) =>
      cgroup.machine.rdmaDevices.map(
        (device) =>
          `${device} ${RDMA_KEYS.map((key) => `${key}=${rdmaOf(cgroup).get(`${device} ${key}`) ?? "max"} `).join("")}`,
      ),
    write(cgroup, text) {
      const [device = "", ...pairs] = text.trim().split(" ");
      const changes = pairs
        .map((pair) => pair.split("="))
        .map(([key = "", count]) => [RDMA_KEYS.includes(key) ? key : fail("EINVAL"), countOf(count)] as const);
      if (!cgroup.machine.rdmaDevices.includes(device)) fail("ENODEV");
      for (const [key, count] of changes) rdmaOf(cgroup).set(`${device} ${key}`, count);
    },
  },
});

const miscFiles = belowRoot({
  "misc.max": {
    read: (cgroup) => cgroup.machine.miscResources.map((name) => `${name} ${miscOf(cgroup).get(name) ?? "max"}`),
    write(cgroup, text) {
      const [name = "", count] = text.trim().split(" ");
      miscOf(cgroup).set(cgroup.machine.miscResources.includes(name) ? name : fail("EINVAL"), countOf(count));
    },
  },
});

export const rdma: Controller = { v1: rdmaFiles, v2: rdmaFiles };
export const misc: Controller = { v1: miscFiles, v2: miscFiles };
export const netCls: Controller = {
  v1: {
    "net_cls.classid": {
      read: (cgroup) => classOf(cgroup).id,
      write(cgroup, text) {
        classOf(cgroup).id = BigInt.asUintN(32, parseUnsigned(text));
      },
    },
  },
};
