# The tests. `make test TESTS='tests/unit/test_text.c tests/scenarios/run.bats'` runs some of them.
# A folder whose tests need something built has a .mk file of its own, which adds it to TEST_NEEDS.

UNIT_TESTS := $(wildcard tests/unit/test_*.c)
SCENARIOS := $(wildcard tests/scenarios/*.bats)
FUZZERS := $(wildcard tests/fuzz/fuzz_*.c)
GPU_TESTS := $(wildcard tests/gpu/*.bats)
TESTS ?= $(UNIT_TESTS) $(SCENARIOS) $(FUZZERS)

TEST_FLAGS = $(ANALYZER_FLAGS) -Itests $(shell pkg-config --cflags cmocka $(ANALYZER_PACKAGES))
SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_CC ?= clang
RUN_TESTS = BUILD='$(abspath $(BUILD))' tests/run

TEST_NEEDS += $(ANALYZER) $(SHIM) $(HOST_SAMPLES)
include $(wildcard tests/*/*.mk)

programs_of = $(patsubst %.c,$(BUILD)/%,$(filter $(1),$(TESTS)))

.PHONY: test test-build test-gpu test-sanitize fuzzers

test-build: $(call programs_of,$(UNIT_TESTS)) $(if $(filter %.bats,$(TESTS)),$(TEST_NEEDS)) \
    $(if $(filter $(FUZZERS),$(TESTS)),fuzzers)

test: test-build ## run the tests that need no GPU (TESTS=FILES for some of them)
	@$(RUN_TESTS) $(TESTS)

test-gpu: $(if $(PREBUILT),,$(TEST_NEEDS) samples) ## run the GPU tests (PREBUILT=1 builds nothing)
	@$(RUN_TESTS) $(or $(filter $(GPU_TESTS),$(TESTS)),$(GPU_TESTS))

test-sanitize: ## run the tests against an analyzer built with ASan and UBSan
	@$(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE)' \
	    TESTS='$(filter-out $(FUZZERS),$(TESTS))'

# The other C files in tests/unit/ are helpers that any unit test may call.
UNIT_HELPERS := $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out $(UNIT_TESTS),$(wildcard tests/unit/*.c)))
UNIT_OBJECTS := $(UNIT_TESTS:%.c=$(BUILD)/obj/%.o) $(UNIT_HELPERS)

$(UNIT_OBJECTS): $(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(TEST_FLAGS) $(CPPFLAGS) $(WARNINGS) $(WERROR) $(CFLAGS) -MMD -MP -c $< -o $@

$(UNIT_TESTS:%.c=$(BUILD)/%): $(BUILD)/%: $(BUILD)/obj/%.o $(UNIT_HELPERS) $(ANALYZER_ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(ANALYZER_LIBS) $(shell pkg-config --libs cmocka) -o $@

# Fuzzers need an instrumented analyzer, so they have a build folder of their own. Where clang
# cannot link one they stay unbuilt, and tests/run counts them as skipped.
fuzzers:
	@mkdir -p $(BUILD)/fuzz
	@if echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' | $(FUZZ_CC) $(SANITIZE) \
	    -fsanitize=fuzzer -x c - -o $(BUILD)/fuzz/probe 2>/dev/null; then \
	    $(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) STATIC= \
	        CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' \
	        $(patsubst %.c,$(BUILD)/fuzz/%,$(filter $(FUZZERS),$(TESTS))); fi

$(FUZZERS:%.c=$(BUILD)/%): $(BUILD)/%: %.c $(ANALYZER_ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(TEST_FLAGS) $(WARNINGS) $(WERROR) $(CFLAGS) -fsanitize=fuzzer -MMD -MP $< \
	    $(ANALYZER_ARCHIVE) $(ANALYZER_LIBS) -o $@

-include $(UNIT_OBJECTS:.o=.d) $(FUZZERS:%.c=$(BUILD)/%.d)
