#!/bin/sh
set -e

# dpkg and rpm run this on an upgrade too, with another argument.
case $1 in remove | 0) ;; *) exit 0 ;; esac

# What Beam's own updates have added.
rm -rf /opt/beam/bin/.beam-versions
rmdir /opt/beam/bin /opt/beam 2>/dev/null || true

if [ -d /run/systemd/system ]; then
	systemctl daemon-reload || true
fi
