# libarchive, for bundles. Its shared library brings in libxml2, ICU and a dozen more, which every
# rank of `srun firstcall run` would then load. So where its static library links without them, the
# few formats that we read are taken from that.
# SHARED_LIBARCHIVE=1 is for packagers who would rather not.

LIBARCHIVE_LEAN = -Wl,--gc-sections $(shell $(PKG_CONFIG) --variable=libdir libarchive)/libarchive.a \
    -Wl,--push-state,--as-needed -lz -llzma -lbz2 -lzstd -lnettle -Wl,--pop-state
LIBARCHIVE_LINKS_LEAN = $(if $(SHARED_LIBARCHIVE),,$(shell file=$$(mktemp) && { \
    echo 'int archive_read_support_format_zip(void *); int main(void) { return archive_read_support_format_zip(0); }' | \
    $(CC) $(LDFLAGS) -x c - -x none $(LIBARCHIVE_LEAN) -o "$$file" 2>/dev/null && echo yes; rm -f "$$file"; }))

ANALYZER_PACKAGES += zlib
ANALYZER_FLAGS += $(shell $(PKG_CONFIG) --silence-errors --cflags libarchive)
ANALYZER_LIBS += $(if $(LIBARCHIVE_LINKS_LEAN),$(LIBARCHIVE_LEAN), \
    $(shell $(PKG_CONFIG) $(if $(STATIC),--static) --libs libarchive))
