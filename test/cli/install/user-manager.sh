#!/bin/sh
# Runs a real `systemd --user` for a made-up user, until its input ends. Usage: user-manager.sh PACKAGE NODE
# It must be the first process of private namespaces. Its cgroup tree is a tmpfs, and never the machine's.
set -eu
[ $$ = 1 ] || { echo 'This runs only under unshare, as systemd.slow.js starts it.' >&2; exit 1; }
uid=4242

mount --make-rprivate /
for folder in /run /var/log /sys/fs/cgroup; do mount -t tmpfs -o mode=755 tmpfs "$folder"; done

# The user may have no way into the folders that hold the package and Node.
mkdir /run/package /run/bin /run/etc
touch /run/bin/node
mount --rbind "$1" /run/package
mount --bind "$2" /run/bin/node

printf 'root:x:0:0::/root:/bin/sh\ntester:x:%s:%s::/run/home:/bin/sh\n' $uid $uid >/run/etc/passwd
printf 'root:x:0:\ntester:x:%s:\n' $uid >/run/etc/group
echo 0123456789abcdef0123456789abcdef >/run/etc/machine-id
for file in passwd group machine-id; do mount --bind "/run/etc/$file" "/etc/$file"; done

# With a plain file for cgroup.procs, every stop would wait for its timeout.
for group in . init.scope session.slice app.slice app.slice/scar.service app.slice/scar.socket; do
  mkdir -p "/sys/fs/cgroup/systemd/$group"
  ln -s /dev/null "/sys/fs/cgroup/systemd/$group/cgroup.procs"
done

mkdir -p /run/systemd/system /run/systemd/journal /run/log /run/home /run/user/$uid
chmod 700 /run/user/$uid
chown -hR $uid:$uid /sys/fs/cgroup/systemd /run/systemd /run/log /run/home /run/user/$uid

as_user() {
  setpriv --reuid $uid --regid $uid --clear-groups \
    env -i HOME=/run/home PATH=/usr/bin:/bin XDG_RUNTIME_DIR=/run/user/$uid "$@"
}
umask 022
as_user /lib/systemd/systemd-journald &
as_user /lib/systemd/systemd --user &
echo started
read -r _ || true
