#!/bin/sh
# Removes what Beam's pkg installed. Run it as root. Users' logs and settings stay.
set -eu
# sudo keeps the caller's, which may start with a folder that is not root's.
PATH=/usr/bin:/bin:/usr/sbin:/sbin

if [ "$(id -u)" != 0 ]; then
	echo "Run this as root: sudo $0" >&2
	exit 1
fi

# First, as an update that is under way would register the hooks again.
launchctl bootout system/com.beamguard.beam.update 2>/dev/null || true

# An agent refuses every tool while a registered hook is missing, so Beam stays if a hook does.
if [ -x /opt/beam/bin/beam ] && ! /opt/beam/bin/beam uninstall --system; then
	launchctl bootstrap system /Library/LaunchDaemons/com.beamguard.beam.update.plist || true
	echo "Beam stays installed, as agents would fail without its hook. Correct the above, then run this again." >&2
	exit 1
fi

for user in $(ps -axo uid=,comm= | awk '/\/loginwindow$/ { print $1 }'); do
	launchctl bootout "gui/$user/com.beamguard.beam" 2>/dev/null || true
done

for link in /usr/local/bin/beam* /usr/local/share/man/man1/beam*.1 /usr/local/share/zsh/site-functions/_beam; do
	case $(readlink "$link") in /opt/beam/*) rm -f "$link" ;; esac
done
rm -f /Library/LaunchAgents/com.beamguard.beam.plist /Library/LaunchDaemons/com.beamguard.beam.update.plist
rm -rf /Applications/Beam.app /opt/beam
pkgutil --forget com.beamguard.beam >/dev/null || true
echo "Beam is removed."
