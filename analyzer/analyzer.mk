# The `firstcall` command. STATIC=1 links it statically, for machines that lack its libraries.

ANALYZER := $(BUILD)/bin/firstcall
ANALYZER_ARCHIVE := $(BUILD)/obj/analyzer.a
ANALYZER_SOURCES := $(wildcard analyzer/*/*.c analyzer/findings/*/*.c analyzer/model/*/*.c)
ANALYZER_OBJECTS := $(ANALYZER_SOURCES:%.c=$(BUILD)/obj/%.o)
ANALYZER_MAIN := $(BUILD)/obj/analyzer/cli/main.o
ANALYZER_FLAGS := -std=gnu11 -D_GNU_SOURCE -DFIRSTCALL_VERSION='"$(VERSION)"' -Ianalyzer -Ishim/record
PKG_CONFIG ?= pkg-config
ANALYZER_PACKAGES := libdw libelf jansson yaml-0.1
# libstdc++ is there for its demangler alone, which is linked in so that starting stays cheap.
ANALYZER_LIBS = $(shell $(PKG_CONFIG) $(if $(STATIC),--static) --libs $(ANALYZER_PACKAGES)) \
    -Wl,-Bstatic -lsupc++ $(if $(STATIC),-static,-Wl,-Bdynamic) -lm -pthread
# On x86, GCC zeroes a structure with `rep stos`, which is so slow to start that it took a sixth of
# a large job's report.
ANALYZER_TUNING := $(shell $(CC) -mstringop-strategy=libcall -E -x c /dev/null >/dev/null 2>&1 && \
    echo -mstringop-strategy=libcall)
COMPILE_ANALYZER = $(CC) $(ANALYZER_FLAGS) $(shell $(PKG_CONFIG) --cflags $(ANALYZER_PACKAGES)) \
    $(ANALYZER_TUNING) $(CPPFLAGS) $(WARNINGS) $(WERROR) $(CFLAGS) -MMD -MP
VERSION_STAMP := $(BUILD)/obj/version-$(VERSION)

$(BUILD)/obj/analyzer/%.o: analyzer/%.c
	@mkdir -p $(@D)
	$(COMPILE_ANALYZER) -c $< -o $@

$(patsubst %.c,$(BUILD)/obj/%.o,$(shell grep -l FIRSTCALL_VERSION $(ANALYZER_SOURCES))): $(VERSION_STAMP)

$(VERSION_STAMP):
	@mkdir -p $(@D)
	@rm -f $(@D)/version-* && touch $@

$(ANALYZER_ARCHIVE): $(filter-out $(ANALYZER_MAIN),$(ANALYZER_OBJECTS))
	@rm -f $@
	$(AR) qcs $@ $^

# The whole archive is linked, so that two definitions of one name are an error.
$(ANALYZER): $(ANALYZER_MAIN) $(ANALYZER_ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--whole-archive $^ -Wl,--no-whole-archive $(ANALYZER_LIBS) $(LDLIBS) -o $@

-include $(wildcard analyzer/*/*.mk) $(ANALYZER_OBJECTS:.o=.d)
