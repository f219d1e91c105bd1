# For nfpm. installer/dist.mk sets the variables.
name: beam-tray
version: ${VERSION}
arch: ${ARCH}
maintainer: ${MAINTAINER}
license: Apache-2.0
section: devel
umask: 0o022
description: |-
  desktop app for Beam, the guard for AI agents
  It shows agents' requests for approval, what Beam has decided, and what can be
  undone. It starts at each login.
# zenity shows the dialog where there is no OpenGL.
recommends: [zenity]
overrides:
  deb:
    depends: ["beam (= ${PACKAGE_VERSION})", "libc6 (>= ${GLIBC})", libgl1, libx11-6, libxcursor1, libxi6, libxinerama1, libxrandr2, libxxf86vm1]
  rpm:
    depends:
      - beam = ${PACKAGE_VERSION}
      - libc.so.6(GLIBC_${GLIBC})(64bit)
      - libGL.so.1()(64bit)
      - libX11.so.6()(64bit)
      - libXcursor.so.1()(64bit)
      - libXi.so.6()(64bit)
      - libXinerama.so.1()(64bit)
      - libXrandr.so.2()(64bit)
      - libXxf86vm.so.1()(64bit)
contents:
  - {dst: /opt/beam/bin/beam-tray, src: "${BIN}/beam-tray", expand: true, file_info: {mode: 0o755}}
  - {dst: /usr/bin/beam-tray, src: /opt/beam/bin/beam-tray, type: symlink}

  - {dst: /etc/xdg/autostart/beam.desktop, src: installer/linux/autostart.desktop, type: config|noreplace}
  - {dst: /usr/share/applications/com.beamguard.beam.desktop, src: installer/linux/beam.desktop}
  - {dst: /usr/share/icons/hicolor/scalable/apps/com.beamguard.beam.svg, src: resources/icons/beam.svg}
  - {dst: /usr/share/icons/hicolor/512x512/apps/com.beamguard.beam.png, src: resources/icons/beam.png}
  - {dst: /usr/share/man/man1/beam-tray.1.gz, src: "${WORK}/beam-tray.1.gz", expand: true}

  - {dst: /usr/share/doc/beam-tray, type: dir}
  - {dst: /usr/share/doc/beam-tray/, src: "${WORK}/docs/THIRD_PARTY_*", expand: true}
  - {dst: /usr/share/doc/beam-tray/changelog.gz, src: "${WORK}/changelog.gz", expand: true}
  - {dst: /usr/share/doc/beam-tray/copyright, src: installer/linux/copyright, packager: deb}
  - {dst: /usr/share/doc/beam-tray/LICENSE, src: LICENSE, type: license, packager: rpm}
deb:
  signature: {key_file: "${GPG_KEY_FILE}"}
rpm:
  buildhost: localhost
  signature: {key_file: "${GPG_KEY_FILE}"}
