# Embeds the script that `firstcall image` writes. page.mk has page_array.

IMAGE_SCRIPT_SOURCE := $(BUILD)/obj/image_script.c

$(IMAGE_SCRIPT_SOURCE): analyzer/image/run.sh
	@mkdir -p $(@D)
	@{ $(call page_array,script_template,$<); } >$@

$(IMAGE_SCRIPT_SOURCE:.c=.o): $(IMAGE_SCRIPT_SOURCE)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(ANALYZER_ARCHIVE): $(IMAGE_SCRIPT_SOURCE:.c=.o)
