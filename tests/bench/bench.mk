# `make bench`: what firstcall costs, beside the bare program and its peers.

BENCH := $(BUILD)/bench
BENCH_SOURCE := tests/bench/overhead
CUPTI_HEADER := $(if $(NVCC),$(firstword $(wildcard $(CUDA_HOME)/include/cupti.h \
    $(CUDA_HOME)/extras/CUPTI/include/cupti.h)))
CUPTI_LIBRARY ?= $(if $(CUPTI_HEADER),$(wildcard $(dir $(CUPTI_HEADER))../lib64/libcupti.so))
BENCH_CALLERS := $(BENCH)/cuda_calls $(BENCH)/cheap_calls
BENCH_PROGRAMS := $(BENCH)/stopwatch $(BENCH)/host_calls $(SAMPLES)/loader-dynamic \
    $(if $(NVCC),$(BENCH_CALLERS) $(BENCH_CALLERS:=-shared-runtime) $(BENCH)/paired_launches \
    $(SAMPLES)/three-calls) \
    $(if $(CUPTI_LIBRARY),$(BENCH)/cupti_tracer.so) $(if $(PETSC_DIR),$(BENCH)/petsc)

.PHONY: bench bench-build
bench-build: $(BENCH_PROGRAMS)
bench: $(if $(PREBUILT),,all) bench-build ## measure firstcall's cost beside its peers' (PETSC_DIR=DIR adds PETSc)
	@BUILD='$(abspath $(BUILD))' tests/bench/overhead.sh
	@$(MAKE) --no-print-directory bench-image

$(BENCH)/stopwatch $(BENCH)/host_calls: $(BENCH)/%: $(BENCH_SOURCE)/%.c
	@mkdir -p $(@D)
	$(SAMPLE_CC) -fno-builtin $< -o $@

$(BENCH)/petsc: $(BENCH_SOURCE)/host_calls.c
	@mkdir -p $(@D)
	$(SAMPLE_CC) $< -L$(PETSC_DIR)/lib -Wl,-rpath,$(PETSC_DIR)/lib,--no-as-needed,--allow-shlib-undefined -lpetsc -o $@

$(BENCH_CALLERS:=.o) $(BENCH)/paired_launches.o: $(BENCH)/%.o: $(BENCH_SOURCE)/%.cu
	@mkdir -p $(@D)
	$(SAMPLE_NVCC) $(CUBIN) -c $< -o $@

$(BENCH_CALLERS): %: %.o
	$(CUDA_LINK) $< $(STATIC_RUNTIME) -pthread -o $@

$(BENCH_CALLERS:=-shared-runtime): %-shared-runtime: %.o
	$(CUDA_LINK) $< $(SHARED_RUNTIME) -pthread -o $@

$(BENCH)/paired_launches: $(BENCH)/paired_launches.o
	$(CUDA_LINK) $< -lcuda -ldl $(SHARED_RUNTIME) -o $@

$(BENCH)/cupti_tracer.so: $(BENCH_SOURCE)/cupti_tracer.c
	@mkdir -p $(@D)
	$(SAMPLE_CC) -fPIC -shared -isystem $(CUDA_HOME)/include -isystem $(dir $(CUPTI_HEADER)) $< \
	    $(CUPTI_LIBRARY) -Wl,-rpath,$(dir $(CUPTI_LIBRARY)) -o $@
