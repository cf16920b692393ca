#!/bin/bash
# boot.sh DISK LOWER-LAYERS ADDRESS/PREFIX GATEWAY [FOLDER:PLACE]...
#
# Process 1 of a lab server, started in new mount, UTS, IPC, PID and network namespaces. It prints its outside process
# ID, and waits for a line that says that it has its cgroups and its port. It then builds a root in which every write
# lands in DISK, shows each FOLDER there read-only, prints a second line, and becomes systemd.
set -euo pipefail
[ $$ -eq 1 ] || exit 1
if [ "$1" != --placed ]; then
    read -r outside_pid _ </proc/self/stat
    echo "$outside_pid"
    read -r
    exec unshare --cgroup "$0" --placed "$@"
fi
disk=$2 layers=$3 address=$4 gateway=$5
shift 5

mount() { command mount --no-mtab "$@"; }

# cover FILE VALUE: a setting that the whole machine shares becomes a plain file, which the kubelet may write.
cover() {
    printf '%s\n' "$2" >"run/lab/${1##*/}"
    mount --bind "run/lab/${1##*/}" "$1"
}

mount_devices() {
    mount -t tmpfs -o mode=755 dev dev
    cp --archive /dev/{null,zero,full,random,urandom,tty} dev
    mount --mkdir -t devpts -o newinstance,ptmxmode=666,mode=620,gid=5 devpts dev/pts
    ln -s pts/ptmx dev/ptmx
    ln -s null dev/kmsg # the kubelet opens it
    touch dev/console
    mount --bind "$disk/console" dev/console
}

mount_proc() {
    local name
    mount -t proc proc proc
    for name in sys sysrq-trigger irq bus fs; do
        [ ! -e "proc/$name" ] || mount --bind -o ro "proc/$name" "proc/$name"
    done
    mount --bind proc/sys/net proc/sys/net # these belong to the network namespace
    mount -o remount,bind,rw proc/sys/net
    mkdir run/lab
    cover proc/sys/kernel/random/boot_id "$(</proc/sys/kernel/random/uuid)"
    for name in vm/{overcommit_memory,panic_on_oom} kernel/{panic,panic_on_oops,keys/root_maxkeys,keys/root_maxbytes}; do
        cover "proc/sys/$name" 0
    done
    cover proc/swaps "$(head -n 1 /proc/swaps)"
}

# The machine's own layout, version 1 or 2. The cgroup namespace makes the server's group the top of each hierarchy.
mount_cgroups() {
    local controllers folder name
    if [ -e /sys/fs/cgroup/cgroup.controllers ]; then
        mount -t cgroup2 cgroup2 sys/fs/cgroup
        return
    fi
    mount -t tmpfs -o mode=755 cgroup sys/fs/cgroup
    mount --mkdir -t cgroup2 cgroup2 sys/fs/cgroup/unified
    while IFS=: read -r _ controllers _; do
        folder=${controllers#name=}
        [[ $folder && -d /sys/fs/cgroup/$folder ]] || continue
        mount --mkdir -t cgroup -o "${controllers/name=/none,name=}" cgroup "sys/fs/cgroup/$folder"
        for name in ${folder//,/ }; do
            [ -e "sys/fs/cgroup/$name" ] || ln -s "$folder" "sys/fs/cgroup/$name"
        done
    done </proc/self/cgroup
    mount -o remount,ro sys/fs/cgroup
}

ip -batch - <<END
link set lo up
link set eth0 up
address add $address dev eth0
route add default via $gateway
END

mount -t overlay -o "lowerdir=$layers,upperdir=$disk/upper,workdir=$disk/work" root "$disk/root"
cd "$disk/root"
mount --bind "$disk/var" var # containerd's own overlays cannot write to an overlay
mount -t tmpfs -o mode=755 run run
mount_devices
mount_proc
mount -t sysfs sysfs sys
mount -o remount,bind,ro sys
mount_cgroups
for share; do
    mount --mkdir --bind -o ro "${share%:*}" ".${share##*:}"
done

pivot_root . .
umount --no-mtab --lazy .
cd /
hash -r
PATH=/usr/sbin:/usr/bin
mount --make-rshared /
echo booting

# Without CAP_SYS_BOOT, systemd exits where it would reboot. harness.lab.server has the list of what is dropped.
exec env --ignore-environment container=ferrule-lab setpriv "--bounding-set=$DROPPED_CAPABILITIES" \
    /lib/systemd/systemd </dev/null >>/dev/console 2>&1
