# Tests every change, and releases when main has a VERSION with no tag. docs/releasing.md lists the secrets and variables.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  UPDATE_FEED: ${{ vars.UPDATE_FEED }}
  UPDATE_KEYS: ${{ vars.UPDATE_KEYS }}

jobs:
  test-linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: golang:1.26-bookworm
      # The end-to-end tests make sandboxes of their own.
      options: --privileged --init
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - run: |
          git config --system --add safe.directory '*'
          echo 0 >/proc/sys/kernel/apparmor_restrict_unprivileged_userns
      - uses: mamba-org/setup-micromamba@v3
        with: {init-shell: none}
      - uses: actions/cache@v5
        with:
          path: |
            /go/pkg/mod
            /root/.cache/go-build
            .tools
          key: linux-${{ hashFiles('go.sum', 'app/e2e/tools.mk', 'installer/dist.mk') }}
          restore-keys: linux-
      - run: bash .ci/run

  test-desktops:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      CGO_ENABLED: "0"
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version: "1.26", check-latest: true}
      # These have been tried under Wine. The other packages' tests need Unix, or have run only on Linux.
      - run: >-
          go test ./core/agents ./core/outbound ./core/plain ./core/secrets ./mdm ./platform/autostart ./platform/ipc
          ./platform/jsonc ./platform/managed/... ./platform/process ./platform/spelling ./platform/typo
      - name: The hook denies a wipe, and lets ordinary work pass
        run: |
          go build -o "$RUNNER_TEMP/beam/" ./cmd/beam ./cmd/beam-hook
          .github/try-hook.sh "$RUNNER_TEMP/beam/beam-hook"

  version:
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    outputs:
      untagged: ${{ steps.look.outputs.untagged }}
    steps:
      - uses: actions/checkout@v6
      - id: look
        run: |
          version=$(tr -d '[:space:]' <VERSION)
          tag=$(git ls-remote --tags origin "refs/tags/v$version")
          if [ -z "$tag" ]; then echo "untagged=$version" >>"$GITHUB_OUTPUT"; fi

  stress:
    needs: version
    if: needs.version.outputs.untagged
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version: "1.26", check-latest: true, cache: false}
      - run: |
          sudo apt-get update -q && sudo apt-get install -qy bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: make stress vulncheck
      - name: Keep the report, of a failure too
        if: ${{ !cancelled() }}
        env:
          RELEASE: ${{ needs.version.outputs.untagged }}
        run: tee "beam-stress_$RELEASE.md" <build/stress/report.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with: {name: stress, path: beam-stress_*, if-no-files-found: error}

  # Each Linux tray is built on its own architecture, and on an old C library so that it runs on more systems.
  build-linux:
    needs: [version, test-linux, test-desktops]
    if: needs.version.outputs.untagged
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, platforms: linux_amd64 windows_amd64 windows_arm64}
          - {runner: ubuntu-24.04-arm, platforms: linux_arm64}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    container: golang:1.26-bookworm
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - run: |
          git config --system --add safe.directory '*'
          apt-get update -q
          apt-get install -qy --no-install-recommends wixl msitools osslsigncode gcc-mingw-w64-x86-64-win32 \
            libgl1-mesa-dev libxcursor-dev libxrandr-dev libxinerama-dev libxi-dev libxxf86vm-dev
      - env:
          PLATFORMS: ${{ matrix.platforms }}
          MAINTAINER: ${{ vars.MAINTAINER || format('{0} <{0}@users.noreply.github.com>', github.repository_owner) }}
          GPG_KEY: ${{ secrets.GPG_KEY }}
          NFPM_PASSPHRASE: ${{ secrets.GPG_PASSPHRASE }}
          WINDOWS_CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          WINDOWS_CERTIFICATE_PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
          WINDOWS_TIMESTAMP_URL: ${{ vars.WINDOWS_TIMESTAMP_URL }}
        run: |
          if [ -n "$GPG_KEY" ]; then
            export GPG_KEY_FILE=$RUNNER_TEMP/key.asc
            echo "$GPG_KEY" >"$GPG_KEY_FILE"
          fi
          if [ -n "$WINDOWS_CERTIFICATE" ]; then
            export WINDOWS_CERTIFICATE_FILE=$RUNNER_TEMP/windows.p12
            base64 --decode <<<"$WINDOWS_CERTIFICATE" >"$WINDOWS_CERTIFICATE_FILE"
          fi
          make dist SDK= PLATFORMS="$PLATFORMS"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: |
            dist/beam_*
            dist/beam-tray_*
          if-no-files-found: error

  build-macos:
    needs: [version, test-linux, test-desktops]
    if: needs.version.outputs.untagged
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version: "1.26", check-latest: true, cache: false}
      - env:
          MACOS_CERTIFICATES: ${{ secrets.MACOS_CERTIFICATES }}
          MACOS_CERTIFICATES_PASSWORD: ${{ secrets.MACOS_CERTIFICATES_PASSWORD }}
          MACOS_NOTARY_KEY: ${{ secrets.MACOS_NOTARY_KEY }}
          MACOS_NOTARY_KEY_ID: ${{ secrets.MACOS_NOTARY_KEY_ID }}
          MACOS_NOTARY_ISSUER: ${{ secrets.MACOS_NOTARY_ISSUER }}
        run: |
          if [ -n "$MACOS_CERTIFICATES" ]; then
            keychain=$RUNNER_TEMP/signing.keychain-db password=$(uuidgen)
            base64 --decode <<<"$MACOS_CERTIFICATES" >"$RUNNER_TEMP/apple.p12"
            security create-keychain -p "$password" "$keychain"
            security set-keychain-settings "$keychain"
            security unlock-keychain -p "$password" "$keychain"
            security import "$RUNNER_TEMP/apple.p12" -k "$keychain" -P "$MACOS_CERTIFICATES_PASSWORD" -f pkcs12 -A
            security set-key-partition-list -S apple-tool:,apple: -k "$password" "$keychain" >/dev/null
            security list-keychains -d user -s "$keychain"
            export MACOS_APP_IDENTITY='Developer ID Application' MACOS_INSTALLER_IDENTITY='Developer ID Installer'
          fi
          if [ -n "$MACOS_NOTARY_KEY" ]; then
            export MACOS_NOTARY_KEY_FILE=$RUNNER_TEMP/notary.p8
            echo "$MACOS_NOTARY_KEY" >"$MACOS_NOTARY_KEY_FILE"
          fi
          make dist SDK= PLATFORMS='darwin_amd64 darwin_arm64'
      - name: The pkg installs, guards and is removed
        run: |
          sudo installer -pkg dist/*.pkg -target /
          .github/try-hook.sh /usr/local/bin/beam-hook
          sudo /opt/beam/uninstall.sh
          test ! -e /opt/beam
      - uses: actions/upload-artifact@v7
        with: {name: macos, path: dist/beam_*, if-no-files-found: error}

  try-msi:
    needs: build-linux
    runs-on: windows-2025
    timeout-minutes: 15
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: actions/download-artifact@v8
        with: {name: ubuntu-24.04, path: dist}
      - name: The MSI installs, guards and is removed
        run: |
          mv dist/*.msi beam.msi
          msiexec -i beam.msi -qn WORKSPACE_URL=https://beam.example.com
          '/c/Program Files/Beam/beam' config get workspace.url | grep -F https://beam.example.com
          .github/try-hook.sh '/c/Program Files/Beam/beam-hook'
          msiexec -x beam.msi -qn
          test ! -e '/c/Program Files/Beam/beam-hook.exe'

  publish:
    needs: [version, stress, build-linux, build-macos, try-msi]
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
    env:
      RELEASE: ${{ needs.version.outputs.untagged }}
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version: "1.26", check-latest: true, cache: false}
      - uses: actions/setup-node@v6
        with: {node-version: 24, package-manager-cache: false}
      - run: make sdk REPOSITORY="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - uses: actions/download-artifact@v8
        with: {path: dist, merge-multiple: true}
      - env:
          MINISIGN_KEY: ${{ secrets.MINISIGN_KEY }}
          BEAM_RELEASE_PASSWORD: ${{ secrets.MINISIGN_PASSWORD }}
        run: |
          if [ -n "$MINISIGN_KEY" ]; then
            sudo apt-get update -q && sudo apt-get install -qy minisign
            export MINISIGN_KEY_FILE=$RUNNER_TEMP/minisign.key
            echo "$MINISIGN_KEY" >"$MINISIGN_KEY_FILE"
          fi
          make templates sbom checksums RELEASE_URL="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/v$RELEASE"
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          case $RELEASE in *-*) prerelease=true ;; *) prerelease=false ;; esac
          gh release create "v$RELEASE" dist/* --repo "$GITHUB_REPOSITORY" --target "$GITHUB_SHA" \
            --title "Beam $RELEASE" --generate-notes --prerelease=$prerelease

  # npm trusts this workflow by its identity, so there is no token to keep.
  publish-sdk:
    needs: [version, publish]
    if: vars.NPM_TRUSTED_PUBLISHING == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/setup-node@v6
        with: {node-version: 24, package-manager-cache: false}
      - env:
          GH_TOKEN: ${{ github.token }}
          RELEASE: ${{ needs.version.outputs.untagged }}
        run: |
          case $RELEASE in *-*) tag=next ;; *) tag=latest ;; esac
          gh release download "v$RELEASE" --repo "$GITHUB_REPOSITORY" --pattern "beam-sdk_$RELEASE.tgz"
          npm publish "./beam-sdk_$RELEASE.tgz" --access public --tag "$tag"
