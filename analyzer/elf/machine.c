#include "elf/machine.h"

#include <elf.h>

#include "base/array.h"

/* clang-format off */
static const Machine machines[] = {
    {EM_X86_64, 64, "x86-64", "x86_64-linux-gnu", "/lib64/ld-linux-x86-64.so.2", 0x303,
     R_X86_64_IRELATIVE, R_X86_64_COPY, R_X86_64_TPOFF64,
     {{R_X86_64_DTPMOD64, R_X86_64_TPOFF64}, {R_X86_64_TLSDESC, R_X86_64_TLSDESC}}},
    {EM_AARCH64, 64, "aarch64", "aarch64-linux-gnu", "/lib/ld-linux-aarch64.so.1", 0xa03,
     R_AARCH64_IRELATIVE, R_AARCH64_COPY, R_AARCH64_TLS_TPREL,
     {{R_AARCH64_TLS_DTPMOD, R_AARCH64_TLSDESC}}},
    {EM_PPC64, 64, "ppc64", "powerpc64le-linux-gnu", "/lib64/ld64.so.2", 0x503,
     R_PPC64_IRELATIVE, R_PPC64_COPY, R_PPC64_TPREL64,
     {{R_PPC64_DTPMOD64, R_PPC64_DTPREL64}}},
    {EM_386, 32, "i386", "i386-linux-gnu", "/lib/ld-linux.so.2", 0x003,
     R_386_IRELATIVE, R_386_COPY, R_386_TLS_TPOFF,
     {{R_386_TLS_TPOFF, R_386_TLS_TPOFF}, {R_386_TLS_DTPMOD32, R_386_TLS_DESC}}},
};
/* clang-format on */

const Machine *machine_find(int number, int bits)
{
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (machines[i].number == number && machines[i].bits == bits)
            return &machines[i];
    return NULL;
}
