#!/bin/bash
# host-init.sh DISK HARDWARE [ro:FOLDER|rw:FOLDER]...
#
# Process 1 of a test host, started in new mount, UTS, IPC and PID namespaces. It builds a root in which every
# write lands in DISK, shows each FOLDER at its usual path, prints its outside process ID, and then reaps orphans
# until its standard input closes. HARDWARE holds sys/ and proc/; without sys/, the machine's is shown read-only.
set -euo pipefail
[ $$ -eq 1 ] || exit 1
disk=$1 hardware=$2 root=$1/root
shift 2
read -r outside_pid _ </proc/self/stat

mount() { command mount --no-mtab "$@"; }

mkdir -p "$root"/{dev,proc,run,sys,tmp} "$disk"/{upper,work}/{etc,home,opt,root,usr,var}
chmod 1777 "$root/tmp"
mount --bind "$root" "$root"
cd "$root"

overlay() {
    mkdir -p "$1" "$disk"/{upper,work}/"$1"
    mount -t overlay -o "lowerdir=/$1,upperdir=$disk/upper/$1,workdir=$disk/work/$1" overlay "$1"
}
for folder in etc home opt root usr var bin sbin lib lib64; do
    if [ -L "/$folder" ]; then
        [ -L "$folder" ] || cp --no-dereference "/$folder" .
    elif [ -d "/$folder" ]; then
        overlay "$folder"
    fi
done

# An empty /run has no way to the machine's systemd or D-Bus, and this /dev has no disks.
mount -t tmpfs -o mode=755 run run
mount -t tmpfs -o mode=755 dev dev
cp --archive /dev/{null,zero,full,random,urandom,tty,fd,stdin,stdout,stderr} dev
mkdir --mode=1777 dev/shm

mount -t proc proc proc
mount --bind -o ro proc/sys proc/sys
[ ! -e proc/sysrq-trigger ] || mount --bind /dev/null proc/sysrq-trigger
while IFS= read -r file; do
    [ ! -e "proc/$file" ] || mount --bind -o ro "$hardware/proc/$file" "proc/$file"
done < <(find "$hardware/proc" -type f -printf '%P\n')

if [ -d "$hardware/sys" ]; then
    mount --bind -o ro "$hardware/sys" sys
    udev=$hardware/run/udev
else
    mount --bind -o ro /sys sys
    [ ! -d /sys/fs/cgroup ] || mount --bind -o ro /sys/fs/cgroup sys/fs/cgroup
    udev=/run/udev
fi
if [ -d "$udev/data" ]; then
    mkdir -p run/udev/data
    mount --bind -o ro "$udev/data" run/udev/data
fi

for share; do
    mkdir -p ".${share#*:}"
    mount --bind -o "${share%%:*}" "${share#*:}" ".${share#*:}"
done

pivot_root . .
umount --no-mtab --lazy .
cd /

# The machine may itself be a Node, or run Ferrule. This is after the pivot, where only our copies can be reached.
if [ ! -e /.booted ]; then
    rm -rf /{etc,var/lib,usr/lib}/ferrule /{etc,var/lib}/{kubernetes,kubelet,rancher,k0s,etcd,cni} /etc/machine-id \
        /{usr,usr/local}/bin/{kubeadm,kubelet,k3s,rke2,k0s} /etc/hostname /var/log/pods
    : >/.booted
fi

echo "$outside_pid"
read -r || true
