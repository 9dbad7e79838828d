# Between two test files in one boot: takes away the processes and cgroups that the first left behind.
cgroups() { find /sys/fs/cgroup /dev/cgroup -depth -type d 2>/dev/null; }

declare -A existed
note_clean_state() {
  local entry
  for entry in /proc/[0-9]* $(cgroups); do existed[$entry]=1; done
}

# What systemd starts on demand is not a test's.
is_systemds() { [[ $1 =~ dbus\.|/systemd-|\.(mount|socket)$ ]]; }

tidy() {
  local entry folder controller added=()
  for folder in $(cgroups); do
    [[ ${existed[$folder]} ]] || is_systemds "$folder" || added+=("$folder")
  done
  for _ in 1 2 3 4 5; do
    local busy=
    for entry in /proc/[0-9]*; do
      [[ ${existed[$entry]} || ! -e $entry/exe ]] && continue
      is_systemds "$(<"$entry/cgroup")" || { kill -9 "${entry#/proc/}" && busy=1; }
    done
    for folder in "${added[@]}"; do
      [[ -e $folder/freezer.state ]] && echo THAWED >"$folder/freezer.state"
      [[ ! -d $folder ]] || rmdir "$folder" || busy=1
    done
    [[ $busy ]] || break
    sleep 0.2
  done
  [[ -d /run/systemd/system ]] && return
  for entry in {/sys/fs,/dev}/cgroup/cgroup.subtree_control; do
    [[ -e $entry ]] && for controller in $(<"$entry"); do echo "-$controller" >"$entry"; done
  done
  [[ $(</proc/swaps) == */dev/* ]] && swapoff -a
} 2>/dev/null
