#!/bin/sh
# Usage: deny-to-nginx FROM TO RELOAD...
# Copies the monitor's deny lists into nginx's folder, and runs RELOAD if any changed. The monitor reads what attackers
# write, and nginx reads its configuration as root, so nothing but addresses gets across.
set -eu
export LC_ALL=C
from=$1 to=$2
shift 2

octet='(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])'
ipv4="($octet\\.){3}$octet(/(1[6-9]|2[0-9]|3[0-2]))?"
group='[0-9a-f]{1,4}'
ipv6="(($group:){7}$group"
for before in 1 2 3 4 5 6; do
	ipv6="$ipv6|($group:){$before}(:|(:$group){1,$((7 - before))})"
done
ipv6="$ipv6)(/(3[2-9]|[4-9][0-9]|1[01][0-9]|12[0-8]))?"

mkdir -p "$to"
# A change made while this runs starts no new run, so it goes round until there is none.
while :; do
	changed=
	for name in deny deny-auth deny-llm; do
		dd if="$from/$name.list" iflag=nofollow,nonblock bs=1M count=1 2>/dev/null |
			grep -aEx "$ipv4|$ipv6" | sed 's/.*/deny &;/' >"$to/.$name.new"
		if cmp -s "$to/.$name.new" "$to/$name.conf"; then
			rm "$to/.$name.new"
		else
			mv "$to/.$name.new" "$to/$name.conf"
			changed=yes
		fi
	done
	[ "$changed" ] || exit 0
	"$@"
done
