# The library that probe/probe.h describes, turned into an array for the analyzer to carry.

PROBE := $(BUILD)/obj/analyzer/doctor/probe/probe

$(PROBE).so: analyzer/doctor/probe/probe.c analyzer/doctor/probe/probe.h
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -D_GNU_SOURCE -U_FORTIFY_SOURCE -fno-stack-protector $(WARNINGS) $(WERROR) \
	    -O1 -fPIC -shared -nostdlib -s -Wl,-z,noexecstack $< -o $@

$(PROBE)_bytes.o: $(PROBE).so
	{ echo 'const unsigned char probe_bytes[] = {'; od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g'; \
	    echo '}; const size_t probe_size = sizeof probe_bytes;'; } | \
	    $(CC) $(CFLAGS) -include analyzer/doctor/probe/probe.h -x c -c - -o $@

$(ANALYZER_ARCHIVE): $(PROBE)_bytes.o
