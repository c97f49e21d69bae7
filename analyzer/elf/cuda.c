#include "elf/cuda.h"

#include "base/text.h"
#include "elf/bytes.h"
#include "elf/fatbin.h"

enum {
    SEARCHED_BYTES = 8 << 20
};

static bool all_can_compile(const DeviceCode *objects, int gpu)
{
    ARRAY_EACH (group, &objects->groups)
        if (fatbin_fit(group, gpu) == FIT_FAILS || (group->cubins.count && !group->ptx.count))
            return false;
    return true;
}

/* The device linker's output has only cubins, and only for targets that its input objects have
 * too. */
static bool may_be_linked_from(const FatbinGroup *group, const DeviceCode *objects)
{
    ARRAY_EACH (cubin, &group->cubins)
        if (objects->cubins.count && !targets_have(&objects->cubins, *cubin))
            return false;
    return !group->ptx.count;
}

/* Separately compiled code (nvcc -rdc) keeps its PTX with its objects. Where no linked cubin suits
 * the GPU, the driver compiles and links those, so their PTX counts as the linked image's. */
static void add_ptx_of_objects(Arena *arena, DeviceCode *code, const DeviceCode *objects)
{
    ARRAY_EACH (group, &code->groups) {
        if (!may_be_linked_from(group, objects))
            continue;
        ARRAY_EACH (ptx, &objects->ptx) {
            if (!all_can_compile(objects, ptx->number))
                continue;
            targets_add(arena, &group->ptx, *ptx);
            targets_add(arena, &code->ptx, *ptx);
        }
    }
}

DeviceCode cuda_read_device_code(Arena *arena, const Image *image)
{
    DeviceCode code = fatbin_read(arena, image_section(image, ".nv_fatbin"));
    DeviceCode objects = fatbin_read(arena, image_section(image, "__nv_relfatbin"));
    if (!objects.problem)
        add_ptx_of_objects(arena, &code, &objects);
    code.registered = code.fatbin_count && image_section(image, ".nvFatBinSegment").size;
    return code;
}

static bool imports(const Image *image, const char *name)
{
    Elf_Data *symbols = image_symbols(image);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++)
        if (symbol.st_shndx == SHN_UNDEF &&
            text_equal(bytes_text(image->strings, symbol.st_name, strlen(name)), name))
            return true;
    return false;
}

/* A stripped file keeps the runtime's names of errors and of driver functions. The runtime is
 * linked last, so the end of a very large section is enough. */
static bool holds_name(const Image *image, const char *name)
{
    Bytes constants = image_section(image, ".rodata");
    if (constants.size > SEARCHED_BYTES)
        constants = bytes_part(constants, constants.size - SEARCHED_BYTES, SEARCHED_BYTES);
    return constants.size && memmem(constants.data, constants.size, name, strlen(name) + 1);
}

static bool holds_error_names(const Image *image)
{
    return holds_name(image, "cudaErrorCudartUnloading");
}

/* From 11.7 on, a runtime asks the driver whether to load lazily, so it holds that function's
 * name. */
bool cuda_holds_old_runtime(const Image *image)
{
    return holds_error_names(image) && !holds_name(image, "cuModuleGetLoadingMode");
}

CudaRuntime cuda_find_runtime(const Image *image, const ElfFacts *facts)
{
    static const char shared[] = "libcudart"; /* Python wheels add a hash to the name */
    if (facts->soname && text_starts_with(facts->soname, shared))
        return CUDA_RUNTIME_SHARED;
    if (facts->device_code.registered)
        return imports(image, "__cudaRegisterFatBinary") ? CUDA_RUNTIME_SHARED
                                                         : CUDA_RUNTIME_STATIC;
    /* The runtime calls mkfifo() and few other libraries do, so most files need not be searched. */
    if ((facts->fully_static || imports(image, "mkfifo")) && holds_error_names(image))
        return CUDA_RUNTIME_STATIC;
    ARRAY_EACH (name, &facts->needed)
        if (text_starts_with(text_basename(*name), shared))
            return CUDA_RUNTIME_SHARED;
    return CUDA_RUNTIME_NONE;
}
