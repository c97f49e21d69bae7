# Reads a Python process's frames as fast as it can, for tests of reads that race with it.

$(BUILD)/tests/frames: tests/frames/frames.c $(ANALYZER_ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(TEST_FLAGS) $(WARNINGS) $(WERROR) $(CFLAGS) $(LDFLAGS) $^ $(ANALYZER_LIBS) -o $@

TEST_NEEDS += $(BUILD)/tests/frames
