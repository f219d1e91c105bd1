#!/bin/sh
# Installs Beam for one user on Linux or macOS. It uses no sudo and edits no profile.
#
# A release's copy of this script holds that release's checksums, so the server that the archive comes from need not be trusted.
set -eu

# `make dist` fills these in.
version=''
from=''
checksums=''

usage() {
	cat <<EOF
Installs Beam $version, or replaces the version that is there.

Usage: sh install.sh [--from ADDRESS] [--prefix DIR] [--tray | --no-tray]

  --from ADDRESS   the web address or folder that holds the release's files (default ${from:-the folder of this script})
  --prefix DIR     install into DIR/bin (default ~/.local)
  --tray           install the tray app even if there is no desktop now
  --no-tray        do not add the tray app

Example:
  sh install.sh --from https://downloads.example.com/beam/$version
EOF
}

fail() {
	printf 'install.sh: %s\n' "$1" >&2
	exit "${2:-1}"
}

has() { command -v "$1" >/dev/null; }

read_arguments() {
	prefix='' tray=auto
	while [ $# -gt 0 ]; do
		case $1 in
		--from=?*) from=${1#*=} ;;
		--prefix=?*) prefix=${1#*=} ;;
		--from | --prefix)
			[ -n "${2-}" ] || fail "$1 needs a value; see --help"
			if [ "$1" = --from ]; then from=$2; else prefix=$2; fi
			shift
			;;
		--tray) tray=yes ;;
		--no-tray) tray=no ;;
		-h | --help) usage && exit ;;
		*) fail "unknown argument $1; see --help" ;;
		esac
		shift
	done
	case ${prefix:=\~/.local} in
	\~ | \~/*) prefix=${HOME:?is not set; give --prefix}${prefix#\~} ;;
	/*) ;;
	*) prefix=$PWD/$prefix ;;
	esac
	bin=${prefix%/}/bin
}

choose_archive() {
	case $(uname -s) in
	Linux) os=linux ;;
	Darwin) os=darwin ;;
	*) fail "this script is for Linux and macOS. On Windows, use the MSI." ;;
	esac
	case $(uname -m) in
	x86_64 | amd64) arch=amd64 ;;
	aarch64 | arm64) arch=arm64 ;;
	*) arch=$(uname -m) ;;
	esac
	archive=beam_${version}_${os}_$arch.tar.gz
	for entry in $checksums; do
		if [ "${entry%=*}" = "$archive" ]; then
			expected=${entry#*=}
			return
		fi
	done
	fail "Beam $version has no build for $os on $arch."
}

fetch() {
	case $1 in
	http://* | https://*)
		if has curl; then
			curl --fail --silent --show-error --location --connect-timeout 30 --output "$2" "$1"
		elif has wget; then
			wget --quiet --timeout 30 --output-document "$2" "$1"
		else
			fail "install curl or wget first."
		fi
		;;
	*) cp -- "${1#file://}" "$2" ;;
	esac
}

sha256() {
	if has sha256sum; then sha256sum; else shasum -a 256; fi <"$1" | cut -d ' ' -f 1
}

# A tray that is installed is kept at the version of the other programs.
wants_tray() {
	if [ -e "$bin/beam-tray" ]; then tray=yes; fi
	if [ $tray = no ] || [ "$tray$os${DISPLAY-}${WAYLAND_DISPLAY-}" = autolinux ]; then return 1; fi
	if [ ! -e "$stage/beam-tray" ]; then
		problem="this release has none for $os on $arch"
	elif problem=$("$stage/beam-tray" --version 2>&1); then
		return 0
	fi
	[ $tray = auto ] || fail "the tray app cannot be installed: $problem. Nothing was changed."
	printf 'Leaving out the tray app: %s\n' "$problem" >&2
	return 1
}

main() {
	read_arguments "$@"
	[ -n "$version" ] || fail "this copy belongs to no release. Use the install.sh beside a release's files, or 'make setup' in a checkout."
	choose_archive
	if [ -z "$from" ] && [ -f "$0" ] && [ -f "$(dirname -- "$0")/$archive" ]; then from=$(dirname -- "$0"); fi
	[ -n "$from" ] || fail "say where the release's files are, with --from ADDRESS or --from FOLDER."

	# On the same disk as the programs, so that each can be renamed into place.
	{ mkdir -p "$bin" && stage=$(mktemp -d "$bin/.beam-install.XXXXXX"); } || fail "cannot write to $bin; choose another --prefix."
	trap 'rm -rf "$stage"' EXIT
	trap 'exit 1' HUP INT TERM

	fetch "${from%/}/$archive" "$stage/archive" || fail "could not fetch $archive. Nothing was changed."
	actual=$(sha256 "$stage/archive")
	[ "$actual" = "$expected" ] || fail "$archive is damaged or was altered: its SHA-256 is $actual, not $expected. Nothing was changed." 2
	(cd "$stage" && tar -xozf archive)
	"$stage/beam" version >/dev/null || fail "Beam does not run here. Nothing was changed."

	# The hook comes first, so that beam always has one beside it. A running agent never finds it missing.
	programs='beam-hook beam-mdconv beam'
	if wants_tray; then programs='beam-hook beam-mdconv beam-tray beam'; fi
	for program in $programs; do
		chmod 755 "$stage/$program"
		mv -f "$stage/$program" "$bin/$program"
	done

	printf 'Installed Beam %s in %s. To protect your agents, run:\n' "$version" "$bin"
	case :$PATH: in
	*:"$bin":* | *:"$bin"/:*) echo '  beam setup' ;;
	*) printf '  "%s/beam" setup\nThat folder is not on your PATH. The guard works without that.\n' "$bin" ;;
	esac
}

# Nothing runs unless the whole script has arrived.
{ main "$@"; }
