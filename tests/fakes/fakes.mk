# The fake CUDA stack that README.md describes. RPATH, unlike RUNPATH, outranks an LD_LIBRARY_PATH
# that leads to a real driver.

FAKES := $(BUILD)/tests/fakes
FAKE_OBJ := $(BUILD)/obj/tests/fakes
FAKE_HEADERS := $(wildcard tests/fakes/*.h tests/fakes/*.def)
FAKE_CC = $(CC) -std=gnu11 -D_GNU_SOURCE $(WARNINGS) $(WERROR) -O2 -g -fPIC -fvisibility=hidden \
    -fno-optimize-sibling-calls -pthread
FAKE_LINK = $(FAKE_CC) -Wl,--disable-new-dtags,-rpath,'$$ORIGIN',--no-as-needed,-rpath-link,$(FAKES)

FAKE_LIBRARIES := $(addprefix $(FAKES)/,libcuda.so.1 libcudart.so.13 libcudart.so.10.1 \
    libcublas.so.13 libmpi.so.40 mca_fake.so libkernels.so libkernels-ptx.so)
FAKE_ARCHIVES := $(FAKES)/libcudart_static-13.a $(FAKES)/libcudart_static-10.a
RUNTIME_CLIENTS := $(addprefix $(FAKES)/client-,13 10 13-static 10-static kernels)
FAKE_CLIENTS := $(RUNTIME_CLIENTS) $(FAKES)/client-driver
TEST_NEEDS += $(FAKE_LIBRARIES) $(FAKE_ARCHIVES) $(FAKE_CLIENTS)

.PHONY: fakes
fakes: $(FAKE_LIBRARIES) $(FAKE_ARCHIVES) $(FAKE_CLIENTS)

# $(call fake_object,OBJECT,SOURCE,FLAGS)
define fake_object
$(FAKE_OBJ)/$(1).o: tests/fakes/$(2).c $(FAKE_HEADERS)
	@mkdir -p $$(@D) $(FAKES)
	$$(FAKE_CC) $(3) -c $$< -o $$@
endef
$(eval $(call fake_object,%,%))
$(eval $(call fake_object,runtime-10,runtime,-DRUNTIME_VERSION=10010))
$(eval $(call fake_object,static-13,runtime,-DFAKE_STATIC))
$(eval $(call fake_object,static-10,runtime,-DFAKE_STATIC -DRUNTIME_VERSION=10010))
$(eval $(call fake_object,module-big,module,-DKERNELS=1000))
$(eval $(call fake_object,module-ptx,module,-DKIND=FATBIN_PTX))

$(FAKE_ARCHIVES): $(FAKES)/libcudart_static-%.a: $(FAKE_OBJ)/static-%.o $(FAKE_OBJ)/plant.o
	@rm -f $@
	$(AR) qcs $@ $^

$(FAKES)/libcuda.so.1: $(FAKE_OBJ)/driver_device.o $(FAKE_OBJ)/driver_work.o
$(FAKES)/libcudart.so.13: $(FAKE_OBJ)/runtime.o
$(FAKES)/libcudart.so.10.1: $(FAKE_OBJ)/runtime-10.o
$(FAKES)/libcublas.so.13: $(FAKE_OBJ)/cublas.o $(FAKES)/libcudart_static-13.a
$(FAKES)/libmpi.so.40: $(FAKE_OBJ)/mpi.o
$(FAKES)/mca_fake.so: $(FAKE_OBJ)/plugin.o
$(FAKES)/libkernels.so: $(FAKE_OBJ)/module-big.o $(FAKES)/libcudart.so.13
$(FAKES)/libkernels-ptx.so: $(FAKE_OBJ)/module-ptx.o $(FAKES)/libcudart.so.13

# As with NVIDIA's, the runtime's and cuBLAS's symbols have their library's name for a version.
$(FAKE_LIBRARIES): $(FAKE_OBJ)/plant.o
	$(FAKE_LINK) -shared -Wl,-soname,$(@F),-Bsymbolic \
	    $(if $(filter libcudart% libcublas%,$(@F)),-Xlinker --default-symver) $^ -ldl -o $@

$(FAKES)/client-driver: $(FAKE_OBJ)/client_driver.o $(FAKES)/libcuda.so.1
$(RUNTIME_CLIENTS): $(FAKE_OBJ)/client_runtime.o $(FAKE_OBJ)/module.o $(FAKES)/libcublas.so.13 \
    $(FAKES)/libmpi.so.40 | $(FAKES)/libcuda.so.1 $(FAKES)/mca_fake.so
$(FAKES)/client-13: $(FAKES)/libcudart.so.13
$(FAKES)/client-10: $(FAKES)/libcudart.so.10.1
$(FAKES)/client-13-static: $(FAKES)/libcudart_static-13.a
$(FAKES)/client-10-static: $(FAKES)/libcudart_static-10.a
$(FAKES)/client-kernels: $(FAKES)/libkernels.so $(FAKES)/libcudart.so.13

$(FAKE_CLIENTS): $(FAKE_OBJ)/client.o $(FAKE_OBJ)/plant.o
	$(FAKE_LINK) $^ -ldl -o $@
