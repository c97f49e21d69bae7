# The `firstcall` command. STATIC=1 links it statically, for machines that lack its libraries.

ANALYZER := $(BUILD)/bin/firstcall
ANALYZER_ARCHIVE := $(BUILD)/obj/analyzer.a
ANALYZER_SOURCES := $(wildcard analyzer/*/*.c)
ANALYZER_OBJECTS := $(ANALYZER_SOURCES:%.c=$(BUILD)/obj/%.o)
ANALYZER_MAIN := $(BUILD)/obj/analyzer/cli/main.o
ANALYZER_FLAGS := -std=gnu11 -D_GNU_SOURCE -DFIRSTCALL_VERSION='"$(VERSION)"' -Ianalyzer -Ishim/record
ANALYZER_PACKAGES := libdw libelf jansson
# libstdc++ is there for its demangler alone, which is linked in so that starting stays cheap.
ANALYZER_LIBS = $(shell pkg-config $(if $(STATIC),--static) --libs $(ANALYZER_PACKAGES)) \
    -Wl,-Bstatic -lsupc++ $(if $(STATIC),-static,-Wl,-Bdynamic) -lm -pthread

$(BUILD)/obj/analyzer/%.o: analyzer/%.c
	@mkdir -p $(@D)
	$(CC) $(ANALYZER_FLAGS) $(shell pkg-config --cflags $(ANALYZER_PACKAGES)) $(CPPFLAGS) \
	    $(WARNINGS) $(WERROR) $(CFLAGS) -MMD -MP -c $< -o $@

$(ANALYZER_ARCHIVE): $(filter-out $(ANALYZER_MAIN),$(ANALYZER_OBJECTS))
	@rm -f $@
	$(AR) qcs $@ $^

$(ANALYZER): $(ANALYZER_MAIN) $(ANALYZER_ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(ANALYZER_LIBS) $(LDLIBS) -o $@

-include $(wildcard analyzer/*/*.mk) $(ANALYZER_OBJECTS:.o=.d)
