# The samples that need no CUDA.

ifeq ($(origin MPICC),undefined)
MPICC := $(shell command -v mpicc)
endif

LOADER_PAIR := $(SAMPLES)/loader-dynamic $(SAMPLES)/loader-static
CALLERS := $(LOADER_PAIR) $(addprefix $(SAMPLES)/,library-search relocation relocation-cured bind-now \
    slow-constructor unused-library unused-library-cured slow-storage straggler \
    lazy-binding lazy-binding-cured large-tls large-tls-cured)
HOST_SAMPLES := $(CALLERS) $(addprefix $(SAMPLES)/,dependency-sort dlopen-churn evict own-time $(if $(MPICC),mpi-init late-rank))

SMALL_LIBRARIES := $(addprefix small,$(shell seq $(LOADER_LIBRARIES)))
LOADER_NAMES := $(SMALL_LIBRARIES) symbols tables
EMPTY_DIRECTORIES := $(addprefix empty/,$(shell seq $(LOADER_DIRECTORIES)))
shared_libraries = $(1:%=$(SAMPLES)/lib/lib%.so)

$(SAMPLE_OBJ)/%.o: samples/host/%.c samples/sample.h | $(SAMPLE_FOLDERS)
	$(SAMPLE_CC) -fPIC -DCONSTRUCTOR_MS=$(LOADER_CONSTRUCTOR_MS) -c $< -o $@

$(SAMPLE_OBJ)/symbols.o $(SAMPLE_OBJ)/hidden.o: samples/host/symbols.S | $(SAMPLE_FOLDERS)
	$(CC) -DCOUNT=$(LOADER_RELOCATIONS) $(if $(filter hidden.o,$(@F)),-DHIDDEN) -c $< -o $@

$(SAMPLE_OBJ)/calls.o: samples/host/calls.S | $(SAMPLE_FOLDERS)
	$(CC) -DCOUNT=$(LOADER_RELOCATIONS) -c $< -o $@

$(SAMPLE_OBJ)/first_calls.o: samples/host/first_calls.S | $(SAMPLE_FOLDERS)
	$(CC) -DCOUNT=$(LOADER_RELOCATIONS) -c $< -o $@

$(SAMPLE_OBJ)/heap_tls.o: samples/host/large_tls.c | $(SAMPLE_FOLDERS)
	$(SAMPLE_CC) -fPIC -DON_HEAP -c $< -o $@

$(call shared_libraries,parts bound_parts): $(SAMPLE_OBJ)/first_calls.o
$(call shared_libraries,parts): LIBRARY_FLAGS := -s -Wl,-z,lazy
$(call shared_libraries,bound_parts): LIBRARY_FLAGS := -s -Wl,-Bsymbolic-functions
$(call shared_libraries,large_tls): $(SAMPLE_OBJ)/large_tls.o
$(call shared_libraries,heap_tls): $(SAMPLE_OBJ)/heap_tls.o
$(call shared_libraries,large_tls heap_tls): LIBRARY_FLAGS := -pthread
$(call shared_libraries,tables) $(SAMPLE_OBJ)/libtables.a: $(SAMPLE_OBJ)/tables.o
$(call shared_libraries,symbols) $(SAMPLE_OBJ)/libsymbols.a: $(SAMPLE_OBJ)/symbols.o
$(call shared_libraries,paged): $(SAMPLE_OBJ)/paged.o
$(call shared_libraries,fabric): $(SAMPLE_OBJ)/fabric.o
$(call shared_libraries,hidden): $(SAMPLE_OBJ)/hidden.o
$(call shared_libraries,calls): $(SAMPLE_OBJ)/calls.o
$(call shared_libraries,calls): LIBRARY_FLAGS := -s -Wl,-z,lazy
$(call shared_libraries,symbols hidden): LIBRARY_FLAGS := -s

# ld.so stops probing a directory that does not exist, so these must. The file in each keeps it
# alive through copies that drop empty folders.
$(SAMPLES)/empty/1/.keep:
	@mkdir -p $(EMPTY_DIRECTORIES:%=$(SAMPLES)/%)
	@touch $(EMPTY_DIRECTORIES:%=$(SAMPLES)/%/.keep)

# These programs differ only in their libraries and in how they are linked to them.
$(SAMPLES)/loader-dynamic: $(call shared_libraries,$(LOADER_NAMES))
$(SAMPLES)/loader-static: $(LOADER_NAMES:%=$(SAMPLE_OBJ)/lib%.a)
$(SAMPLES)/library-search: $(call shared_libraries,$(SMALL_LIBRARIES))
$(SAMPLES)/relocation: $(call shared_libraries,$(SMALL_LIBRARIES) symbols)
$(SAMPLES)/relocation-cured: $(call shared_libraries,$(SMALL_LIBRARIES) hidden)
$(SAMPLES)/bind-now: $(call shared_libraries,$(SMALL_LIBRARIES) calls)
$(SAMPLES)/lazy-binding: $(call shared_libraries,$(SMALL_LIBRARIES) parts)
$(SAMPLES)/lazy-binding-cured: $(call shared_libraries,$(SMALL_LIBRARIES) bound_parts)
$(SAMPLES)/large-tls: $(call shared_libraries,large_tls)
$(SAMPLES)/large-tls-cured: $(call shared_libraries,heap_tls)
$(SAMPLES)/slow-storage: $(call shared_libraries,paged)
$(SAMPLES)/straggler: $(call shared_libraries,fabric)
$(addprefix $(SAMPLES)/,slow-constructor unused-library unused-library-cured): \
    $(call shared_libraries,tables)
$(SAMPLES)/loader-dynamic $(SAMPLES)/library-search: | $(SAMPLES)/empty/1/.keep

CALLED = $(patsubst lib%,%,$(basename $(notdir $(filter %.so %.a,$^))))
CALLER_FLAGS = $(SAMPLE_RUNPATH)
$(SAMPLES)/loader-dynamic: CALLER_FLAGS = $(EMPTY_DIRECTORIES:%=-Wl,-rpath,'$$ORIGIN/%') $(SAMPLE_RUNPATH)
$(SAMPLES)/loader-static $(SAMPLES)/library-search: CALLER_FLAGS =
$(SAMPLES)/unused-library $(SAMPLES)/unused-library-cured: CALLED =
$(SAMPLES)/unused-library: CALLER_FLAGS += -Wl,--no-as-needed
$(SAMPLES)/unused-library-cured: CALLER_FLAGS += -Wl,--as-needed

$(CALLERS): samples/host/caller.c | $(SAMPLE_FOLDERS)
	$(SAMPLE_CC) -DENTRIES='$(patsubst %,X(%),$(CALLED))' $< $(CALLER_FLAGS) $(filter-out $<,$^) -o $@

$(SAMPLES)/dlopen-churn: $(SAMPLE_OBJ)/dlopen_churn.o | $(call shared_libraries,plugin)
	$(SAMPLE_CC) $< $(SAMPLE_RUNPATH) -ldl -o $@

$(SAMPLES)/dependency-sort: samples/host/cycles.sh | $(SAMPLE_FOLDERS)
	CC='$(CC)' $< $@

$(SAMPLES)/own-time: $(SAMPLE_OBJ)/own_time.o
	$(SAMPLE_CC) $< -pthread -ldl -o $@

$(SAMPLES)/evict: $(SAMPLE_OBJ)/evict.o
	$(SAMPLE_CC) $< -o $@

$(SAMPLES)/mpi-init: samples/host/mpi_init.c
$(SAMPLES)/late-rank: samples/host/late_rank.c
$(SAMPLES)/mpi-init $(SAMPLES)/late-rank: samples/sample.h | $(SAMPLE_FOLDERS)
	$(MPICC) -std=gnu11 -Isamples $(WARNINGS) $(SAMPLE_CFLAGS) $(filter %.c,$^) -o $@
