#!/bin/sh
# Writes DIST/install.sh: the install script, with one release's version, address and checksums in it.
set -eu
version=$1 address=$2 dist=$3

case $address in *[!A-Za-z0-9:/._~%@+=-]*)
	echo "RELEASE_URL must be a plain address, not: $address" >&2
	exit 1
	;;
esac
sums=$(cd "$dist" && shasum -a 256 "beam_${version}_"*.tar.gz)
sums=$(echo "$sums" | awk '{ printf "%s=%s ", $2, $1 }')
sed -e "s|^version=.*|version='$version'|" -e "s|^from=.*|from='$address'|" -e "s|^checksums=.*|checksums='$sums'|" \
	"$(dirname "$0")/install.sh" >"$dist/install.sh"
chmod 755 "$dist/install.sh"
