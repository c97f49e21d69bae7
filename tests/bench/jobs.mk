# multiply, which makes a large job out of one real rank, and the benchmark that uses it.

TEST_NEEDS += $(BUILD)/tests/multiply

$(BUILD)/tests/multiply: tests/bench/jobs/multiply.c $(ANALYZER_ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(ANALYZER_FLAGS) $(WARNINGS) $(WERROR) $(CFLAGS) $(LDFLAGS) $^ $(ANALYZER_LIBS) -o $@

.PHONY: bench-jobs
bench-jobs: all $(BUILD)/tests/multiply ## time the report on 10,000 and 100,000 ranks (RANKS='N...')
	@BUILD='$(abspath $(BUILD))' tests/bench/jobs.sh $(RANKS)
