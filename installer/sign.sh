#!/bin/sh
# sign.sh KIND FILE... signs in place, if the environment names a key for that kind. docs/releasing.md lists the variables.
set -eu
kind=$1
shift

for file; do
	case $kind in
	windows)
		[ -n "${WINDOWS_CERTIFICATE_FILE-}" ] || exit 0
		rm -f "$file.signed"
		printf %s "${WINDOWS_CERTIFICATE_PASSWORD-}" | osslsigncode sign -pkcs12 "$WINDOWS_CERTIFICATE_FILE" -readpass /dev/stdin \
			-h sha256 -n Beam ${WINDOWS_TIMESTAMP_URL:+-ts "$WINDOWS_TIMESTAMP_URL"} -in "$file" -out "$file.signed"
		mv "$file.signed" "$file"
		;;
	darwin)
		[ -n "${MACOS_APP_IDENTITY-}" ] || exit 0
		codesign --force --timestamp --options runtime --sign "$MACOS_APP_IDENTITY" "$file"
		;;
	checksums)
		rm -f "$file.minisig"
		[ -n "${MINISIGN_KEY_FILE-}" ] || exit 0
		printf '%s\n' "${BEAM_RELEASE_PASSWORD-}" | minisign -S -s "$MINISIGN_KEY_FILE" -m "$file"
		;;
	esac
done
