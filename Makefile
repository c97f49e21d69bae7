# `make` builds the command and the shim. `make help` lists the other targets.

VERSION := 0.2.0
BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes
# CI sets WERROR=-Werror. A newer compiler's new warning must not stop a user's build.
WERROR ?=
# How many jobs `make deps GOAL` builds with, unless make was given -j.
BUILD_JOBS ?= $(shell nproc | awk '{ print $$1 < 8 ? $$1 : 8 }')

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all clean demo deps help lint

AFTER_DEPS := $(if $(filter deps,$(MAKECMDGOALS)),$(filter-out deps,$(MAKECMDGOALS)))
DEPS_PURPOSES := $(if $(filter test%,$(AFTER_DEPS)),test) $(if $(filter lint test-sanitize,$(AFTER_DEPS)),lint)

deps: ## install the packages that are missing, or say what to ask for
	@scripts/deps $(if $(AFTER_DEPS),build $(DEPS_PURPOSES))

ifneq ($(AFTER_DEPS),)
# In `make deps test`, the other goals are each left to another make, which sees what was installed.
.PHONY: after-deps $(AFTER_DEPS)
$(AFTER_DEPS): after-deps
	@:
after-deps: deps
	@for goal in $(AFTER_DEPS); do \
	    $(MAKE) --no-print-directory $(if $(filter -j% --jobs%,$(MAKEFLAGS)),,-j$(BUILD_JOBS)) $$goal || exit; done
else

# Unless V=1, a build prints a line for each folder in place of its commands. make expands SHELL before each
# command, with $@ set, so no rule has to say so itself.
ifneq ($(V),1)
ifeq ($(findstring s,$(firstword $(filter-out --%,$(MFLAGS)))),)
announce = $(if $(announced_$(1)),,$(eval announced_$(1) := yes)$(info building $(1)))
step_of = $(or $(filter bin/% lib/%,$(1)),$(patsubst obj/%,%,$(dir $(1))))
SHELL = $(foreach step,$(call step_of,$(patsubst $(BUILD)/%,%,$(filter $(BUILD)/%,$@))),$(call announce,$(step)))/bin/sh
endif
.SILENT:
endif

include analyzer/analyzer.mk
include shim/shim.mk samples/samples.mk tests/tests.mk
-include packaging/packaging.mk

all: $(ANALYZER) $(SHIM) ## build the command and the shim

DEMO_PAIR = $(if $(and $(NVCC),$(shell nvidia-smi -L 2>/dev/null | grep ^GPU)),$(CUDA_PAIR),$(LOADER_PAIR))

ifneq ($(filter demo,$(MAKECMDGOALS)),)
demo: $(DEMO_PAIR)
endif
demo: all ## compare a static and a dynamic program: the CUDA pair with a GPU, else the loader pair
	@scripts/demo $(ANALYZER) $(BUILD)/demo $(DEMO_PAIR)

# $(call pass,NAME...) hands make's variables to a command, quotes and all.
pass = $(foreach name,$(1),$(name)='$(subst ','\'',$($(name)))')

lint: ## check the layers, and run the formatter, linters and type checkers (FILES=PATHS for some of the code)
	@$(call pass,TEST_FLAGS SHIM_FLAGS SAMPLE_FLAGS) scripts/lint $(FILES)

clean: ## remove everything that was built
	rm -rf $(BUILD)

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | sort | expand -t 16

endif
