PREFIX ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
FUZZTIME ?= 5s

# The hook comes first, so that an installed beam always has a hook beside it.
PROGRAMS := beam-hook beam
EXE = $(shell go env GOEXE)
# Some shells leave the ~ in PREFIX=~/x as it is.
BINDIR = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX)/bin)

TOOLS := $(CURDIR)/.tools
LINT_VERSION := 2.15.0
LINT := .tools/golangci-lint-$(LINT_VERSION)/golangci-lint
CLAUDE_VERSION := 2.1.358

# With cgo the hook takes half as long again to start, and the programs are no longer static.
export CGO_ENABLED := 0

.PHONY: build install setup test e2e lint bench fuzz
.DELETE_ON_ERROR:

build:
	go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o bin/ $(PROGRAMS:%=./cmd/%)

# Each program is renamed into place: an agent that is running never finds the hook missing or half written.
install: build
	@mkdir -p "$(BINDIR)"
	@set -e; for name in $(PROGRAMS:%=%$(EXE)); do \
		new="$(BINDIR)/.$$name.$$$$"; trap 'rm -f "$$new"' EXIT; \
		cp "bin/$$name" "$$new"; chmod 755 "$$new"; mv -f "$$new" "$(BINDIR)/$$name"; \
		echo "Installed $(BINDIR)/$$name"; \
	done

setup: install
	@echo
	@"$(BINDIR)/beam" setup --yes
	@case ":$$PATH:" in *":$(BINDIR):"*|*":$(BINDIR)/:"*) ;; *) \
		printf '\n%s is not on your PATH. The guard works without that; to run beam by name, add this to your shell profile:\n  export PATH="%s:$$PATH"\n' "$(BINDIR)" "$(BINDIR)";; \
	esac

test:
	go test ./...

e2e: build .tools/agents/claude-$(CLAUDE_VERSION)
	@command -v bwrap >/dev/null || { echo 'make e2e needs Linux and bubblewrap: install the package "bubblewrap".' >&2; exit 1; }
	BEAM_E2E_TOOLS="$(TOOLS)/agents" go test -tags e2e -count=1 -timeout 20m ./app/e2e

.tools/agents/claude-$(CLAUDE_VERSION):
	mkdir -p .tools/agents
	npm install --prefix .tools/agents --no-audit --no-fund --ignore-scripts --save-exact @anthropic-ai/claude-code@$(CLAUDE_VERSION)
	cd .tools/agents/node_modules/@anthropic-ai/claude-code && node install.cjs
	touch $@

# The build tags and the linters are in .golangci.yml.
lint: $(LINT)
	$(LINT) run ./...
	GOOS=darwin GOARCH=arm64 go vet -tags e2e,bench ./...
	GOOS=windows GOARCH=amd64 go vet -tags e2e,bench ./...

$(LINT):
	mkdir -p $(@D)
	if [ "$$(golangci-lint version --short 2>/dev/null)" = $(LINT_VERSION) ]; then \
		cp "$$(command -v golangci-lint)" $@; \
	else \
		GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION); \
	fi

bench: build
	go test -tags bench -count=1 -v ./app/bench

# Go fuzzes one target at a time. It lists a package's targets, then the package.
fuzz:
	@set -e; listed=$$(go test -list '^Fuzz' ./...); \
	echo "$$listed" | awk '/^Fuzz/ { names[n++] = $$1 } /^ok/ { while (n) print $$2, names[--n] }' | \
	while read -r package target; do \
		echo "$$package $$target"; go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) "$$package"; \
	done
