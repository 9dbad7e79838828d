#!/bin/busybox sh
# PID 1 of the initial RAM disk: builds a root from the host's shared folders, mounts the cgroup layout, hands over.
/bin/busybox --install -s /bin
. /settings
for module in /modules/boot/*; do insmod "$module"; done

mount -t tmpfs -o mode=755 root /new
cd /new || exit
mkdir -p proc sys dev run root home opt mnt var/lib var/log .guest/bin
mkdir -m 1777 tmp var/tmp
for folder in bin sbin lib lib64; do ln -s "usr/$folder" "$folder"; done
ln -s /run var/run

# A read-only share gets a writable layer in memory, so nothing that a guest does reaches the host.
while read -r tag access folder; do
  mkdir -p "/new$folder"
  if [ "$access" = rw ]; then
    mount -t 9p -o trans=virtio,msize=512000 "$tag" "/new$folder"
  else
    layer=/new/.guest/layers/$tag
    mkdir -p "$layer/host" "$layer/changes" "$layer/work"
    mount -t 9p -o ro,trans=virtio,msize=512000,cache=loose "$tag" "$layer/host"
    mount -t overlay -o "lowerdir=$layer/host,upperdir=$layer/changes,workdir=$layer/work" overlay "/new$folder"
  fi
done </shares

mount -t proc proc proc
mount -t sysfs sysfs sys
mount -t devtmpfs devtmpfs dev
mkdir -p dev/pts dev/shm
mount -t devpts -o ptmxmode=666 devpts dev/pts
mount -t tmpfs shm dev/shm
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin
ln -s fd/1 dev/stdout
ln -s fd/2 dev/stderr
ip link set lo up
hostname guest
stty -F dev/ttyS1 raw -echo

mv /payload/* /modules/ext4 .guest/
ln -s "$node" .guest/bin/node

. /layouts.sh
mount_layout "$layout"

case $layout in
  systemd*)
    mkdir -p etc/systemd/system
    : >etc/fstab
    echo 00000000000000000000000000c6a4de >etc/machine-id
    cat >etc/systemd/system/script.service <<UNIT
[Unit]
Wants=systemd-journald.service dbus.socket
After=systemd-journald.service
[Service]
TasksMax=infinity
OOMPolicy=continue
ExecStart=/bin/bash /.guest/main.sh
UNIT
    exec switch_root /new /usr/lib/systemd/systemd --unit=script.service
    ;;
esac
# A waiting bash reaps orphans, as PID 1 must. Without job control, a background job would ignore SIGINT.
exec switch_root /new /bin/bash -c 'bash /.guest/main.sh; exit'
