PREFIX ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
FUZZTIME ?= 5s
FUZZ_PACKAGES ?= ./...

# The hook comes first, so that an installed beam always has a hook beside it.
PROGRAMS := beam-hook beam-mdconv beam
EXE = $(shell go env GOEXE)
# Some shells leave the ~ in PREFIX=~/x as it is.
BINDIR = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX)/bin)

GOOS := $(shell go env GOOS)
LDFLAGS = -s -w -X main.version=$(VERSION)
# Fyne's own emoji font would take 18 MB of memory all day. The system's is used instead.
BUILD_TRAY := go build -trimpath -tags tray,no_emoji

# The tray needs a C compiler, and on Linux the headers of OpenGL and X11.
TRAY_HEADERS := GL/glx.h X11/Xcursor/Xcursor.h X11/extensions/Xrandr.h X11/extensions/Xinerama.h X11/extensions/XInput2.h
ifeq ($(GOOS),linux)
TRAY_PROBE := $(TRAY_HEADERS:%=-include %) $$(pkg-config --libs gl x11 xrandr xxf86vm xi xcursor xinerama || echo -missing)
ON_DESKTOP := $(DISPLAY)$(WAYLAND_DISPLAY)
else
ON_DESKTOP := yes
endif
TRAY_COMPILES = $(shell { echo 'int main(void) { return 0; }' | $$(go env CC) -x c - -o /dev/null $(TRAY_PROBE); } >/dev/null 2>&1 && echo 1)
has = $(shell command -v $(1))
GET_TRAY_TOOLS = $(strip \
	$(if $(filter darwin,$(GOOS)),xcode-select --install, \
	$(if $(filter windows,$(GOOS)),pacman -S mingw-w64-ucrt-x86_64-gcc, \
	$(if $(call has,dnf),sudo dnf install gcc pkgconf mesa-libGL-devel libXcursor-devel libXrandr-devel libXinerama-devel libXi-devel libXxf86vm-devel, \
	$(if $(call has,pacman),sudo pacman -S --needed gcc pkgconf libglvnd libxcursor libxrandr libxinerama libxi libxxf86vm, \
	sudo apt-get install gcc pkg-config libgl1-mesa-dev libxcursor-dev libxrandr-dev libxinerama-dev libxi-dev libxxf86vm-dev)))))
ADD_TRAY = $(if $(TRAY_COMPILES),,$(GET_TRAY_TOOLS) && )make setup TRAY=1

# TRAY=1 builds and installs the tray too, and TRAY=0 leaves it out. Otherwise `make setup` takes it on a desktop that can
# compile it, and a tray that is installed is kept at the version of the other programs.
ifndef TRAY
TRAY_INSTALLED := $(if $(filter install setup,$(MAKECMDGOALS)),$(shell test -e "$(BINDIR)/beam-tray$(EXE)" && echo 1))
TRAY := $(if $(or $(TRAY_INSTALLED),$(and $(filter setup,$(MAKECMDGOALS)),$(ON_DESKTOP))),$(TRAY_COMPILES))
endif
WITH_TRAY := $(filter 1,$(TRAY))

# With cgo the hook takes half as long again to start, and the programs are no longer static.
export CGO_ENABLED := 0
# With the same flags everywhere, each package is compiled once for the programs, the tests and the linter.
export GOFLAGS := $(sort $(shell go env GOFLAGS) -trimpath)
# Property tests try the same inputs at every run. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1
export RAPID_NOFAILFILE := true

.PHONY: build tray windows-tray install setup test e2e lint lint-js bench safety stress fuzz race vulncheck
.DEFAULT_GOAL := build
.DELETE_ON_ERROR:

include app/e2e/tools.mk

build: $(if $(WITH_TRAY),tray)
	go build -trimpath -ldflags '$(LDFLAGS)' -o bin/ $(PROGRAMS:%=./cmd/%) ./cmd/safety-bench

tray:
	@$(if $(TRAY_COMPILES),test -e bin/beam-tray$(EXE) || echo 'Building the tray. The first time takes a few minutes.', \
		printf 'The tray cannot be compiled here yet. Run this first:\n  %s\n' '$(GET_TRAY_TOOLS)' >&2; exit 1)
	CGO_ENABLED=1 $(BUILD_TRAY) -ldflags '$(LDFLAGS)$(if $(filter windows,$(GOOS)), -H windowsgui)' -o bin/ ./cmd/beam-tray

# Each program is renamed into place: an agent that is running never finds the hook missing or half written.
install: build
	@mkdir -p "$(BINDIR)"
	@set -e; for name in $(PROGRAMS:%=%$(EXE)) $(if $(WITH_TRAY),beam-tray$(EXE)); do \
		new="$(BINDIR)/.$$name.$$$$"; trap 'rm -f "$$new"' EXIT; \
		cp "bin/$$name" "$$new"; chmod 755 "$$new"; mv -f "$$new" "$(BINDIR)/$$name"; \
		echo "Installed $(BINDIR)/$$name"; \
	done

setup: install
	@echo
	@"$(BINDIR)/beam" setup --yes
	@$(if $(WITH_TRAY)$(filter 0,$(TRAY)),:,printf '\nBeam is set up without building its tray app. To add that, run:\n  %s\n' '$(ADD_TRAY)')
	@case ":$$PATH:" in *":$(BINDIR):"*|*":$(BINDIR)/:"*) ;; *) \
		printf '\n%s is not on your PATH. The guard works without that; to run beam by name, add this to your shell profile:\n  export PATH="%s:$$PATH"\n' "$(BINDIR)" "$(BINDIR)";; \
	esac

# On macOS even Fyne's widgets need cgo.
test:
	$(if $(filter darwin,$(GOOS)),CGO_ENABLED=1 )go test ./...

# The tray that runs under Wine. Its first build takes longer than a test may.
windows-tray:
	GOOS=windows GOARCH=amd64 CGO_ENABLED=1 CC=x86_64-w64-mingw32-gcc $(BUILD_TRAY) -ldflags '-s -w -H windowsgui' -o bin/windows/ ./cmd/beam-tray

e2e: build tray agents mcp-servers page-libraries frameworks managers wordpress
	@command -v bwrap >/dev/null || { echo 'make e2e needs Linux and bubblewrap: install the package "bubblewrap".' >&2; exit 1; }
	@for program in wine x86_64-w64-mingw32-gcc; do command -v $$program >/dev/null || { \
		echo "make e2e needs $$program: install the packages wine, wine64 and gcc-mingw-w64-x86-64-win32." >&2; exit 1; }; done
	@for program in Xvfb dbus-daemon openbox xdotool import zenity; do command -v $$program >/dev/null || { \
		echo "make e2e needs $$program: install the packages xvfb, libgl1-mesa-dri, dbus, openbox, xdotool, imagemagick and zenity." >&2; exit 1; }; done
	@$(MAKE) --no-print-directory windows-tray e2e-packages
	@$(MAKE) --no-print-directory sdk VERSION=0.0.1 DIST=build/e2e/sdk
	BEAM_E2E_TOOLS="$(TOOLS)/agents" go test -tags e2e -count=1 -timeout 40m ./app/e2e

# The build tags and the linters are in .golangci.yml. Fyne cannot be built for macOS from elsewhere, so what uses it is left out there.
lint: $(LINT) lint-js lint-installer
	$(LINT) run ./...
	GOOS=darwin GOARCH=arm64 go vet -tags e2e,bench \
		$$(go list -tags e2e,bench -f '{{.ImportPath}} {{.Deps}}' ./... | awk '!/fyne[.]io/ { print $$1 }')
	GOOS=windows GOARCH=amd64 go vet -tags bench,tray,ci ./...

EXTENSIONS := extension/chrome extension/node extension/plugins
lint-js: $(EXTENSIONS:%=%/node_modules/.installed) | $(NODE)
	@set -e; for dir in $(EXTENSIONS); do echo "ESLint and tsc in $$dir"; (cd $$dir && $(WITH_NODE) npm run --silent lint); done

bench: build tray agents agent-browser wordpress
	go test -tags bench -count=1 -timeout 2h -v ./app/bench

# The comparison in docs/safety-bench.md. SAFETY_FLAGS can narrow it, or send the report elsewhere.
safety: build cc-safety-net
	bin/safety-bench run --out build/safety --tools .tools/cc-safety-net \
		--guard none --guard 'cc-safety-net hook --coding-cli' --guard beam --guard beam-run $(SAFETY_FLAGS)

# docs/reliability.md has the method. STRESS_FLAGS can narrow it, or draw other points.
stress:
	@command -v bwrap >/dev/null || { echo 'make stress needs Linux and bubblewrap: install the package "bubblewrap".' >&2; exit 1; }
	@rm -f build/stress/report.md
	go test -tags stress -count=1 -timeout 1h ./app/stress $(STRESS_FLAGS)

race:
	CGO_ENABLED=1 go test -race -timeout 1h ./...

# VULNDB may be a folder of OSV records, as file:///path.
VULNDB ?= https://vuln.go.dev
vulncheck:
	go run golang.org/x/vuln/cmd/govulncheck@v1.11.0 -db '$(VULNDB)' -tags tray,ci ./...

# Go fuzzes one target at a time. It lists a package's targets, then the package.
fuzz:
	@listed=$$(go test -list '^Fuzz' $(FUZZ_PACKAGES)) || { echo "$$listed"; exit 1; }; \
	echo "$$listed" | awk '/^Fuzz/ { names[n++] = $$1 } /^ok/ { while (n) print $$2, names[--n] }' | { \
		failed=; \
		while read -r package target; do \
			echo "$$package $$target"; \
			go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) "$$package" || failed="$$failed $$package $$target"; \
		done; \
		[ -z "$$failed" ] || { printf '\nThese targets failed:\n'; printf '  %s %s\n' $$failed; exit 1; } >&2; \
	}

include installer/dist.mk
