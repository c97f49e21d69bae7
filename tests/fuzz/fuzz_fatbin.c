/* Whatever the bytes, the fat binaries that are counted lie within them, and the totals add up. */
#include "elf/fatbin.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    DeviceCode code = fatbin_read(&arena, (Bytes){data, size});
    int64_t count = 0, bytes = 0;
    ARRAY_EACH (group, &code.groups) {
        count += group->count;
        bytes += group->bytes;
    }
    DeviceFit fit = device_code_fit(&code, 90);
    if (count != code.fatbin_count || bytes != code.bytes || bytes < 0 || (size_t)bytes > size ||
        fit.runs + fit.jit + fit.fails > count || code.compressed_count > code.image_count)
        abort();
    arena_free(&arena);
    return 0;
}
