version: "2"

run:
  # With ci, Fyne has a driver that needs no cgo, so the tray's main can be checked too.
  build-tags: [e2e, bench, stress, tray, ci]
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocritic
    - intrange
    - makezero
    - nolintlint
    - reassign
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - usestdlibvars
    - wastedassign

  settings:
    # Imports run cmd -> app -> core -> platform, and app -> mdm -> platform. resources and extension are leaves.
    # A rule bars the whole module and then lets in the folders that it names.
    depguard:
      rules:
        cmd:
          list-mode: lax
          files: ["${config-path}/cmd/**", "!$test"]
          allow: [github.com/beamguard/beam/app/]
          deny:
            - pkg: github.com/beamguard/beam
              desc: a main only calls into app
        core:
          list-mode: lax
          files: ["${config-path}/core/**"]
          allow:
            - github.com/beamguard/beam/core/
            - github.com/beamguard/beam/platform/
            - github.com/beamguard/beam/resources
            - github.com/beamguard/beam/extension
          deny:
            - pkg: github.com/beamguard/beam
              desc: core knows nothing of app or mdm, and is handed its settings
            - pkg: github.com/spf13/cobra
              desc: core has no user interface
            - pkg: fyne.io
              desc: core has no user interface
        core-is-portable:
          list-mode: lax
          files: ["${config-path}/core/**", "!$test"]
          deny:
            - pkg: syscall
              desc: system calls belong in platform
            - pkg: golang.org/x/sys
              desc: system calls belong in platform
        mdm:
          list-mode: lax
          files: ["${config-path}/mdm/**"]
          allow:
            - github.com/beamguard/beam/mdm
            - github.com/beamguard/beam/platform/
            - github.com/beamguard/beam/resources
          deny:
            - pkg: github.com/beamguard/beam
              desc: mdm knows nothing of app or core, and returns policy unparsed
        platform:
          list-mode: lax
          files: ["${config-path}/platform/**"]
          allow: [github.com/beamguard/beam/platform/]
          deny:
            - pkg: github.com/beamguard/beam
              desc: platform imports nothing else of Beam's
        leaves:
          list-mode: lax
          files: ["${config-path}/resources/**", "${config-path}/extension/**", "!$test"]
          deny:
            - pkg: github.com/beamguard/beam
              desc: resources and extension import nothing of Beam's
        one-driver:
          list-mode: lax
          files: ["!${config-path}/cmd/beam-tray/**", "!**/testdata/**"]
          deny:
            - pkg: fyne.io/fyne/v2/app
              desc: only the tray's main imports Fyne's driver, so that the rest builds without cgo
        one-json:
          list-mode: lax
          files: ["!$test"]
          deny:
            - pkg: encoding/json
              desc: use github.com/go-json-experiment/json

    errcheck:
      check-type-assertions: true
      # Printing has nowhere to report a failure. A write that matters is checked where it is flushed.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]

    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(panic|os\.Exit|log\.(Fatal|Panic).*)$
          msg: return an error; only a main ends the process
        - pattern: ^(fmt\.Print(f|ln)?|print|println)$
          msg: write to the stream that was passed in; a hook's stdout carries only the agent's protocol

    nolintlint:
      require-explanation: true
      require-specific: true

  exclusions:
    rules:
      - linters: [forbidigo]
        path: ^cmd/|_test\.go$
      # Only what was read is closed this way. After a write, the error of Close is returned.
      - linters: [errcheck]
        source: ^\s*defer [\w.]+\.Close\(\)$

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/beamguard/beam]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
