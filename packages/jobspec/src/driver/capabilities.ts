const NAMES: readonly string[] =
  /* @__PURE__ */ `all chown dac_override dac_read_search fowner fsetid kill setgid setuid setpcap
  linux_immutable net_bind_service net_broadcast net_admin net_raw ipc_lock ipc_owner sys_module sys_rawio sys_chroot
  sys_ptrace sys_pacct sys_admin sys_boot sys_nice sys_resource sys_time sys_tty_config mknod lease audit_write
  audit_control setfcap mac_override mac_admin syslog wake_alarm block_suspend audit_read perfmon bpf
  checkpoint_restore`.split(/\s+/);

/** `"CAP_NET_RAW"` and `"net_raw"` both give `"net_raw"`. `"all"` counts as one; an unknown name gives `undefined`. */
export function parseCapability(text: string): string | undefined {
  const name = text.trim().toLowerCase().replace(/^cap_/, "");
  return NAMES.includes(name) ? name : undefined;
}
