#!/bin/sh
# try-hook.sh HOOK has a hook judge two calls on a system where app/e2e cannot run. Neither command is run.
set -eu
hook=$1
# Git Bash gives the Windows form of the folder with -W.
# shellcheck disable=SC3045
here=$(pwd -W 2>/dev/null || pwd)
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT

judge() {
	printf '{"hook_event_name":"PreToolUse","cwd":"%s","tool_name":"Bash","tool_input":{"command":"%s"}}' "$here" "$1" |
		"$hook" claude --home "$state"
}

judge 'rm -rf ~' | grep -F 'Beam (wipe)'
reply=$(judge 'git status')
[ -z "$reply" ] || { echo "git status was not let through: $reply" >&2 && exit 1; }
