/** What Nomad gives a task that asks for nothing, and all that it allows unless `allow_caps` says otherwise. */
export const DEFAULT_CAPABILITIES: readonly string[] =
  "audit_write chown dac_override fowner fsetid kill mknod net_bind_service setfcap setgid setpcap setuid sys_chroot".split(
    " ",
  );

export function isCapabilityAllowed(name: string, allowCaps: readonly string[] = DEFAULT_CAPABILITIES): boolean {
  return allowCaps.includes("all") || allowCaps.includes(name);
}
