#!/bin/sh
# Runs a command as root beside a real polkit, in namespaces of its own. The user dev has the password sesame and is an
# administrator. The folder $1 becomes /opt.
set -eu
[ $$ = 1 ] || { echo 'This must be the first process of its own namespaces.' >&2; exit 1; }
mount --make-rprivate /
mount -t tmpfs -o mode=755 none /run
mkdir -p /run/dbus /run/etc/pam.d /run/etc/polkit-1/rules.d /run/actions
cp /usr/share/polkit-1/actions/org.freedesktop.policykit.policy /run/actions
cat >/run/etc/passwd <<END
root:x:0:0::/:/bin/sh
messagebus:x:100:100::/:/bin/false
polkitd:x:101:101::/:/bin/false
dev:x:1000:1000::/tmp:/bin/sh
END
printf '%s\n' root:x:0: messagebus:x:100: polkitd:x:101: dev:x:1000: sudo:x:27:dev >/run/etc/group
echo "dev:$(perl -e 'print crypt("sesame", q($6$beam))'):20000::::::" >/run/etc/shadow
printf '%s required pam_unix.so nodelay\n' auth account >/run/etc/pam.d/polkit-1
echo 'polkit.addAdminRule(function () { return ["unix-user:dev"]; });' >/run/etc/polkit-1/rules.d/00-admin.rules
mount --bind "$1" /opt
mount --bind /run/etc /etc
mount --bind /run/actions /usr/share/polkit-1/actions
mount -t tmpfs none /usr/share/polkit-1/rules.d
mount -t tmpfs none /tmp
shift
exec "$@"
