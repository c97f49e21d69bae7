# The slow mount, where libfuse3 is installed.

SLOW_MOUNT := $(if $(shell pkg-config --exists fuse3 && echo yes),$(BUILD)/tests/slow_mount)

$(BUILD)/tests/slow_mount: tests/mount/slow_mount.c
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 $(WARNINGS) $(WERROR) -O2 $< -lfuse3 -pthread -o $@

TEST_NEEDS += $(SLOW_MOUNT)

.PHONY: slow-mount
slow-mount: $(SLOW_MOUNT)
