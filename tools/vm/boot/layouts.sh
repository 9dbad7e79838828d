# Mounts a cgroup layout below the current folder, which is the guest's future root.
top=sys/fs/cgroup

mount_hierarchies() {
  mount -t tmpfs -o mode=755 tmpfs $top
  for controllers in "$@" cpuset memory devices freezer blkio pids hugetlb perf_event; do
    mkdir "$top/$controllers"
    # A kernel may lack a controller on v1: Debian's 6.12 has neither memory nor cpuset.
    if ! mount -t cgroup -o "$controllers" cgroup "$top/$controllers" 2>/dev/null; then
      rmdir "$top/$controllers"
    elif [ "${controllers%,*}" != "$controllers" ]; then
      ln -s "$controllers" "$top/${controllers%,*}"
      ln -s "$controllers" "$top/${controllers#*,}"
    fi
  done
  mkdir $top/systemd
  mount -t cgroup -o none,name=systemd cgroup $top/systemd
}

mount_at() {
  mkdir -p "$2"
  mount -t "$1" "${3:-$1}" "$2"
}

mount_layout() {
  case $1 in
    v2) mount_at cgroup2 $top ;;
    v1) mount_hierarchies cpu,cpuacct net_cls,net_prio ;;
    hybrid) mount_layout v1 && mount_at cgroup2 $top/unified ;;
    split) mount_hierarchies cpu cpuacct && mount_at cgroup2 $top/unified ;;
    stacked) mount -t tmpfs -o mode=755,size=8M cgroup_root $top && mount_at cgroup2 $top none ;;
    comount) mount_at cgroup $top ;;
    devcgroup1) mount_at cgroup dev/cgroup ;;
    devcgroup2) mount_at cgroup2 dev/cgroup none ;;
  esac
}
