/** Shell for a systemd guest: gives user 1000 a manager and a bus of its own, as a login would. */
export const START_USER_MANAGER: string = [
  "sed -i '/^[^:]*:[^:]*:1000:/d' /etc/passwd /etc/group",
  "echo tester:x:1000:1000::/tmp:/bin/sh >>/etc/passwd",
  "echo tester:x:1000: >>/etc/group",
  "echo 'tester:*:19000::::::' >>/etc/shadow",
  "systemctl start systemd-logind user@1000",
  "export XDG_RUNTIME_DIR=/run/user/1000",
].join(" && ");
