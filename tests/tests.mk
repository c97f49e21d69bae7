# The tests. `make test TESTS='tests/unit/test_text.c tests/scenarios/run.bats'` runs some of them.
# A folder whose tests need something built has a .mk file of its own, which adds it to TEST_NEEDS.

UNIT_TESTS := $(wildcard tests/unit/test_*.c)
SCENARIOS := $(wildcard tests/scenarios/*.bats)
FUZZERS := $(wildcard tests/fuzz/fuzz_*.c)
GPU_TESTS := $(wildcard tests/gpu/*.bats)

# $(call tagged,TAG): the scenarios with that tag. README.md says what the tags mean.
tagged = $(shell grep -lE '^. bats file_tags=.*\b$(1)\b' $(SCENARIOS))
SLOW_TESTS := $(call tagged,slow) $(FUZZERS)
QUICK_TESTS := $(filter-out $(SLOW_TESTS),$(SCENARIOS) $(UNIT_TESTS))
SANITIZED_TESTS := $(filter-out $(call tagged,unsanitized),$(SCENARIOS) $(UNIT_TESTS))

tests_of_test = $(QUICK_TESTS)
tests_of_test-slow = $(SLOW_TESTS)
tests_of_test-all = $(SLOW_TESTS) $(QUICK_TESTS)
tests_of_test-build = $(tests_of_test-all)
tests_of_test-sanitize = $(SANITIZED_TESTS)
# $(call tests_of,GOAL...)
tests_of = $(or $(TESTS),$(foreach goal,$(1),$(tests_of_$(goal))))
WANTED_TESTS := $(sort $(call tests_of,$(MAKECMDGOALS)))

TEST_FLAGS = $(ANALYZER_FLAGS) -Itests $(shell pkg-config --cflags cmocka $(ANALYZER_PACKAGES))
SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_CC ?= clang
RUN_TESTS = BUILD='$(abspath $(BUILD))' tests/run

TEST_NEEDS += $(ANALYZER) $(SHIM) $(HOST_SAMPLES) $(PYTHON_SAMPLES)
include $(wildcard tests/*/*.mk)

UNIT_PROGRAMS := $(patsubst %.c,%,$(filter $(UNIT_TESTS),$(WANTED_TESTS)))
SANITIZED := $(BUILD)/sanitize

.PHONY: test test-slow test-all test-build test-gpu test-sanitize fuzzers

test-build: $(UNIT_PROGRAMS:%=$(BUILD)/%) $(if $(filter %.bats,$(WANTED_TESTS)),$(TEST_NEEDS)) \
    $(if $(filter $(FUZZERS),$(WANTED_TESTS)),fuzzers)

test: ## run the quick tests, which need no GPU (TESTS=FILES for some of them)
test-slow: ## run the others: platforms, packages, Slurm, linkers, a browser, other Pythons, long measurements and fuzzing
test-all: ## run both
test test-slow test-all: test-build
	@$(RUN_TESTS) $(call tests_of,$@)

test-gpu: $(if $(PREBUILT),,$(TEST_NEEDS) samples) ## run the GPU tests (PREBUILT=1 builds nothing)
	@JOBS=1 $(RUN_TESTS) $(or $(filter $(GPU_TESTS),$(TESTS)),$(GPU_TESTS))

# Only the analyzer and the unit tests are built again. Links lead to the rest of the plain build.
test-sanitize: test-build ## run the analyzer's tests under ASan and UBSan
	@$(MAKE) --no-print-directory BUILD=$(SANITIZED) CFLAGS='$(SANITIZE)' \
	    $(addprefix $(SANITIZED)/,bin/firstcall $(UNIT_PROGRAMS))
	@cd $(BUILD) && mkdir -p sanitize/tests/unit sanitize/obj/tests/unit && \
	    { [ ! -d lib ] || cp -Rp lib sanitize; } && for part in * tests/* obj/tests/*; do \
	        [ -e "sanitize/$$part" ] || [ "$$part" = sanitize ] || ln -sfr "$$part" "sanitize/$$part"; done
	@BUILD='$(abspath $(SANITIZED))' tests/run $(call tests_of,$@)

# The other C files in tests/unit/ are helpers that any unit test may call.
UNIT_HELPERS := $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out $(UNIT_TESTS),$(wildcard tests/unit/*.c)))
UNIT_OBJECTS := $(UNIT_TESTS:%.c=$(BUILD)/obj/%.o) $(UNIT_HELPERS)

$(UNIT_OBJECTS): $(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(TEST_FLAGS) $(CPPFLAGS) $(WARNINGS) $(WERROR) $(CFLAGS) -MMD -MP -c $< -o $@

$(UNIT_TESTS:%.c=$(BUILD)/%): $(BUILD)/%: $(BUILD)/obj/%.o $(UNIT_HELPERS) $(ANALYZER_ARCHIVE)
	@mkdir -p $(@D)
	@[ -L $(@D)/../share ] || ln -sfn ../share $(@D)/../share
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(ANALYZER_LIBS) $(shell pkg-config --libs cmocka) -o $@

# Fuzzers need an instrumented analyzer, so they have a build folder of their own. Where clang
# cannot link one they stay unbuilt, and tests/run counts them as skipped.
fuzzers:
	@mkdir -p $(BUILD)/fuzz
	@if echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' | $(FUZZ_CC) $(SANITIZE) \
	    -fsanitize=fuzzer -x c - -o $(BUILD)/fuzz/probe 2>/dev/null; then \
	    $(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) STATIC= \
	        CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' \
	        $(patsubst %.c,$(BUILD)/fuzz/%,$(filter $(FUZZERS),$(WANTED_TESTS))); fi

$(FUZZERS:%.c=$(BUILD)/%): $(BUILD)/%: %.c $(ANALYZER_ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(TEST_FLAGS) $(WARNINGS) $(WERROR) $(CFLAGS) -fsanitize=fuzzer -MMD -MP $< \
	    $(ANALYZER_ARCHIVE) $(ANALYZER_LIBS) -o $@

-include $(UNIT_OBJECTS:.o=.d) $(FUZZERS:%.c=$(BUILD)/%.d)
