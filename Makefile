# `make` builds the command and the shim. `make help` lists the other targets.

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes
# CI sets WERROR=-Werror. A newer compiler's new warning must not stop a user's build.
WERROR ?=

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all clean help

include analyzer/analyzer.mk
-include shim/shim.mk samples/samples.mk tests/tests.mk

all: $(ANALYZER) $(SHIM) ## build the command and the shim

clean: ## remove everything that was built
	rm -rf $(BUILD)

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | sort | expand -t 16
