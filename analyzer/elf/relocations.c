#include "elf/relocations.h"

#include "base/array.h"
#include "elf/bytes.h"
#include "elf/machine.h"

#ifndef DT_RELR /* glibc before 2.36 */
#define DT_RELRSZ 35
#define DT_RELR 36
#endif

typedef struct {
    const Image *image;
    const Machine *machine;
    RelocationVisitor *visit;
    void *context;
} Walk;

static RelocationKind classify(const Machine *machine, uint64_t info, bool in_plt)
{
    uint32_t type = (uint32_t)GELF_R_TYPE(info);
    if (machine) {
        if (type == machine->ifunc_type)
            return RELOCATION_IFUNC;
        if (type == machine->copy_type)
            return RELOCATION_COPY;
        if (type == machine->static_tls_type)
            return RELOCATION_STATIC_TLS;
        for (size_t i = 0; i < COUNT_OF(machine->tls_types); i++)
            if (type >= machine->tls_types[i].first && type <= machine->tls_types[i].last)
                return RELOCATION_TLS;
    }
    if (!GELF_R_SYM(info))
        return RELOCATION_RELATIVE;
    return in_plt ? RELOCATION_PLT : RELOCATION_SYMBOLIC;
}

static bool read_info(Elf_Data *table, int index, uint64_t *info)
{
    GElf_Rela with_addend;
    GElf_Rel plain;
    if (table->d_type == ELF_T_RELA && gelf_getrela(table, index, &with_addend))
        *info = with_addend.r_info;
    else if (table->d_type == ELF_T_REL && gelf_getrel(table, index, &plain))
        *info = plain.r_info;
    else
        return false;
    return true;
}

static bool walk_table(const Walk *walk, uint64_t address, uint64_t size, Elf_Type type,
                       bool in_plt)
{
    Elf_Data *table = image_table(walk->image, address, size, type);
    uint64_t info;
    for (int i = 0; table && read_info(table, i, &info); i++)
        if (GELF_R_TYPE(info) != 0)
            walk->visit(walk->context, classify(walk->machine, info, in_plt),
                        (uint32_t)GELF_R_SYM(info));
    return table || size == 0;
}

static bool walk_main_table(const Walk *walk, int64_t address_tag, int64_t size_tag, Elf_Type type)
{
    uint64_t address = image_dynamic(walk->image, address_tag);
    uint64_t size = image_dynamic(walk->image, size_tag);
    uint64_t plt = image_dynamic(walk->image, DT_JMPREL);
    uint64_t plt_size = image_dynamic(walk->image, DT_PLTRELSZ);
    /* Some linkers count the PLT's relocations in this table too. */
    if (plt_size <= size && address + size == plt + plt_size)
        size -= plt_size;
    return walk_table(walk, address, size, type, false);
}

bool relocations_walk(const Image *image, RelocationVisitor *visit, void *context)
{
    int bits = gelf_getclass(image->elf) == ELFCLASS64 ? 64 : 32;
    Walk walk = {image, machine_find(image->header.e_machine, bits), visit, context};
    return walk_main_table(&walk, DT_RELA, DT_RELASZ, ELF_T_RELA) &&
           walk_main_table(&walk, DT_REL, DT_RELSZ, ELF_T_REL) &&
           walk_table(&walk, image_dynamic(image, DT_JMPREL), image_dynamic(image, DT_PLTRELSZ),
                      image_dynamic(image, DT_PLTREL) == DT_REL ? ELF_T_REL : ELF_T_RELA, true);
}

int64_t relocations_count_packed(const Image *image)
{
    const Elf_Data *table = image_table(image, image_dynamic(image, DT_RELR),
                                        image_dynamic(image, DT_RELRSZ), ELF_T_ADDR);
    bool wide = gelf_getclass(image->elf) == ELFCLASS64;
    size_t entry_count = table ? table->d_size / (wide ? sizeof(uint64_t) : sizeof(uint32_t)) : 0;
    int64_t count = 0;
    for (size_t i = 0; i < entry_count; i++) {
        uint64_t entry =
            wide ? ((const uint64_t *)table->d_buf)[i] : ((const uint32_t *)table->d_buf)[i];
        count += entry & 1 ? __builtin_popcountll(entry) - 1 : 1; /* a bitmap, or an address */
    }
    return count;
}
