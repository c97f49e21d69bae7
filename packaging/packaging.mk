# Installing and packaging, which docs/install.md describes, and the files that are written from the
# commands' tables of options.

PREFIX ?= $(or $(prefix),/usr/local)
LIBDIR ?= lib
# What runs a program that was built for another CPU, such as "qemu-aarch64 -L /usr/aarch64-linux-gnu".
EMULATOR ?=

COMMANDS := $(shell sed -n 's/^COMMAND(\(.*\)).*/\1/p' analyzer/cli/commands.def)
MANUAL := $(BUILD)/manual
MANUAL_WRITER := $(BUILD)/obj/packaging/write-manual
MANUAL_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard packaging/manual/*.c))
MANUAL_WRITTEN := $(addprefix $(MANUAL)/,firstcall.1 $(COMMANDS:%=firstcall-%.1) commands.md \
    tables.bash _firstcall)
MANUAL_FILES := $(MANUAL_WRITTEN) $(MANUAL)/firstcall.bash
SCHEMAS := $(addprefix $(BUILD)/,$(filter-out schemas/common.%,$(wildcard schemas/*.json)))
DIST := $(BUILD)/dist
STATIC_ANALYZER := $(BUILD)/obj/packaging/firstcall-static
PACKAGING = $(call pass,VERSION BUILD COMMANDS LIBDIR)

.PHONY: install uninstall docs dist dist-source dist-binary deb

all test-build: $(MANUAL_FILES) $(SCHEMAS)

$(MANUAL_OBJECTS): $(BUILD)/obj/%.o: %.c $(VERSION_STAMP)
	@mkdir -p $(@D)
	$(COMPILE_ANALYZER) -c $< -o $@

$(MANUAL_WRITER): $(MANUAL_OBJECTS) $(ANALYZER_ARCHIVE)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(ANALYZER_LIBS) $(LDLIBS) -o $@

$(MANUAL_WRITTEN): $(MANUAL_WRITER)
	@mkdir -p $(@D)
	$(EMULATOR) $< $(@F) >$@

$(MANUAL)/firstcall.bash: packaging/manual/completion.bash $(MANUAL)/tables.bash
	cat $^ >$@

$(SCHEMAS): $(BUILD)/%: schemas/common.schema.json %
	@mkdir -p $(@D)
	packaging/join-schema $^ >$@

docs: $(MANUAL)/commands.md ## rewrite docs/commands.md from the commands' tables of options
	cp $< docs/commands.md

install: all ## install under PREFIX (/usr/local), and DESTDIR if it is set
	@$(PACKAGING) $(call pass,PREFIX DESTDIR) packaging/install add

uninstall: ## remove what `make install` put there
	@$(PACKAGING) $(call pass,PREFIX DESTDIR) packaging/install remove

# The linker lists the archives that it read, and their licence notices go into the tarball.
$(STATIC_ANALYZER): private override STATIC := 1
$(STATIC_ANALYZER): $(ANALYZER_MAIN) $(ANALYZER_ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -s $^ $(ANALYZER_LIBS) $(LDLIBS) -Wl,--trace -o $@ >$@.inputs

dist: dist-source dist-binary ## write both tarballs and a Spack repository to build/dist

dist-source:
	@$(PACKAGING) packaging/dist source '$(DIST)'

dist-binary: all $(STATIC_ANALYZER)
	@$(PACKAGING) $(call pass,SHIM_CPU STATIC_ANALYZER NOTICES) packaging/dist binary '$(DIST)'

deb: dist-source ## write a Debian package to build/dist
	@$(PACKAGING) packaging/dist deb '$(DIST)'

-include $(MANUAL_OBJECTS:.o=.d)
