/* NVIDIA does not document the format. The offsets below are checked against cuobjdump by
 * tests/bench/inspect-cuobjdump.sh. */
#include "elf/fatbin.h"

#include <gelf.h>

#include "elf/bytes.h"

#define FATBIN_MAGIC 0xba55ed50U

enum {
    FATBIN_HEADER_SIZE_AT = 6,
    FATBIN_SIZE_AT = 8,
    FATBIN_HEADER_BYTES = 16,

    IMAGE_HEADER_SIZE_AT = 4,
    IMAGE_SIZE_AT = 8,
    IMAGE_TARGET_AT = 28,
    IMAGE_FLAGS_AT = 40,
    IMAGE_LEAST_HEADER_BYTES = 48,
    IMAGE_UNPACKED_SIZE_AT = 56,

    KIND_PTX = 1,
    KIND_CUBIN = 2,

    FLAGS_COMPRESSED = 0xf000, /* a bit for each method */
    FLAG_CHIP_ONLY = 0x100000,
    FLAG_FAMILY_ONLY = 0x200000,

    SYMBOL_IS_KERNEL = 0x10, /* in st_other */

    HIGHEST_TARGET = 999,
    MOST_TARGETS = 64,
    MOST_GROUPS = 1024
};

typedef struct {
    Arena *arena;
    DeviceCode code;
    FatbinGroup current; /* the fat binary being read */
    int64_t kernel_count;
    bool may_have_kernels;
} Reader;

static int64_t count_kernel_symbols(Elf *cubin)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(cubin, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
            continue;
        Elf_Data *symbols = elf_getdata(section, NULL);
        int64_t count = 0;
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(symbols, i, &symbol); i++)
            count += GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
                     (symbol.st_other & SYMBOL_IS_KERNEL);
        return symbols ? count : UNKNOWN;
    }
    return UNKNOWN;
}

static int64_t count_kernels(Bytes image)
{
    /* libelf would convert the other byte order in place, and the image is read-only. */
    if (image.size < sizeof(Elf64_Ehdr) || memcmp(image.data, ELFMAG, SELFMAG) != 0 ||
        image.data[EI_DATA] != ELFDATA2LSB || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
        return UNKNOWN;
    elf_version(EV_CURRENT);
    Elf *cubin = elf_memory((char *)image.data, image.size);
    int64_t count = cubin ? count_kernel_symbols(cubin) : UNKNOWN;
    elf_end(cubin);
    return count;
}

/* The tables for a single empty kernel take more than this, as nvcc 13 writes them: 2,856 bytes for
 * sm_75 and 3,432 for sm_90. A cubin with no kernel takes 1,400 to 2,300. */
static bool too_small_for_a_kernel(Bytes header, int target)
{
    if (!bytes_hold(header, IMAGE_UNPACKED_SIZE_AT, 8))
        return false;
    uint64_t unpacked = bytes_little_endian(header, IMAGE_UNPACKED_SIZE_AT, 8);
    return unpacked > 0 && unpacked < (target < 70 ? 1800U : target < 90 ? 2400U : 3000U);
}

static void note_kernels(Reader *reader, Bytes header, Bytes cubin, int target, bool compressed)
{
    int64_t count = compressed ? UNKNOWN : count_kernels(cubin);
    if (known(count))
        reader->kernel_count = count;
    reader->may_have_kernels |= compressed ? !too_small_for_a_kernel(header, target) : count != 0;
}

static const char *read_image(Reader *reader, Bytes header, Bytes image)
{
    uint64_t kind = bytes_little_endian(header, 0, 2);
    if (kind != KIND_PTX && kind != KIND_CUBIN)
        return NULL; /* such as LTO IR, which only nvJitLink reads */
    uint64_t number = bytes_little_endian(header, IMAGE_TARGET_AT, 4);
    uint64_t flags = bytes_little_endian(header, IMAGE_FLAGS_AT, 8);
    if (number == 0 || number > HIGHEST_TARGET)
        return "has an image for no known kind of GPU";
    /* A family's cubin runs wherever a plain one does, and cuobjdump names the two alike. */
    Target target = {.number = (int)number};
    if (flags & FLAG_CHIP_ONLY)
        target.suffix = 'a';
    else if ((flags & FLAG_FAMILY_ONLY) && kind == KIND_PTX)
        target.suffix = 'f';
    Targets *all = kind == KIND_PTX ? &reader->code.ptx : &reader->code.cubins;
    if (all->count >= MOST_TARGETS)
        return "goes over the limit of 64 targets";
    targets_add(reader->arena, all, target);
    targets_add(reader->arena, kind == KIND_PTX ? &reader->current.ptx : &reader->current.cubins,
                target);
    reader->code.image_count++;
    reader->code.compressed_count += (flags & FLAGS_COMPRESSED) != 0;
    if (kind == KIND_CUBIN && or_zero(reader->kernel_count) == 0)
        note_kernels(reader, header, image, target.number, flags & FLAGS_COMPRESSED);
    return NULL;
}

static const char *read_images(Reader *reader, Bytes images)
{
    for (uint64_t at = 0; at < images.size;) {
        if (!bytes_hold(images, at, IMAGE_LEAST_HEADER_BYTES))
            return "ends within an image's header";
        uint64_t header_size = bytes_little_endian(images, at + IMAGE_HEADER_SIZE_AT, 4);
        uint64_t size = bytes_little_endian(images, at + IMAGE_SIZE_AT, 8);
        if (header_size < IMAGE_LEAST_HEADER_BYTES || !bytes_hold(images, at + header_size, size))
            return "has an image of an impossible size";
        const char *problem = read_image(reader, bytes_part(images, at, header_size),
                                         bytes_part(images, at + header_size, size));
        if (problem)
            return problem;
        at += header_size + size;
    }
    return NULL;
}

static bool same_targets(const Targets *a, const Targets *b)
{
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (a->items[i].number != b->items[i].number || a->items[i].suffix != b->items[i].suffix)
            return false;
    return true;
}

/* NULL when there would be too many groups. */
static FatbinGroup *group_of_current(Reader *reader)
{
    const FatbinGroup *current = &reader->current;
    ARRAY_EACH (group, &reader->code.groups)
        if (group->empty == current->empty && same_targets(&group->cubins, &current->cubins) &&
            same_targets(&group->ptx, &current->ptx))
            return group;
    if (reader->code.groups.count == MOST_GROUPS)
        return NULL;
    FatbinGroup *group = ARRAY_PUSH(reader->arena, &reader->code.groups);
    *group = *current;
    reader->current = (FatbinGroup){0};
    return group;
}

/* Reads the fat binary at `*at`, and steps past it. */
static const char *read_fatbin(Reader *reader, Bytes section, uint64_t *at)
{
    if (!bytes_hold(section, *at, FATBIN_HEADER_BYTES) ||
        bytes_little_endian(section, *at, 4) != FATBIN_MAGIC)
        return "has no valid header";
    uint64_t header_size = bytes_little_endian(section, *at + FATBIN_HEADER_SIZE_AT, 2);
    uint64_t size = bytes_little_endian(section, *at + FATBIN_SIZE_AT, 8);
    if (header_size < FATBIN_HEADER_BYTES || !bytes_hold(section, *at + header_size, size))
        return "runs past the end of its section";
    reader->current.cubins.count = reader->current.ptx.count = 0;
    reader->kernel_count = UNKNOWN;
    reader->may_have_kernels = false;
    const char *problem = read_images(reader, bytes_part(section, *at + header_size, size));
    if (problem)
        return problem;
    if (reader->kernel_count == 0 && reader->may_have_kernels)
        reader->kernel_count = UNKNOWN;
    reader->current.empty = reader->current.cubins.count && !reader->may_have_kernels;
    FatbinGroup *group = group_of_current(reader);
    if (!group)
        return "goes over the limit of 1,024 different sets of targets";
    group->count++;
    group->bytes += (int64_t)(header_size + size);
    DeviceCode *code = &reader->code;
    code->fatbin_count++;
    code->bytes += (int64_t)(header_size + size);
    code->kernel_count = known(code->kernel_count) && known(reader->kernel_count)
                             ? code->kernel_count + reader->kernel_count
                             : UNKNOWN;
    *at += header_size + size;
    return NULL;
}

DeviceCode fatbin_read(Arena *arena, Bytes section)
{
    Reader reader = {.arena = arena};
    for (uint64_t at = 0; at < section.size;) {
        if (section.data[at] == 0) {
            at++; /* the linker's padding */
            continue;
        }
        const char *problem = read_fatbin(&reader, section, &at);
        if (problem) {
            reader.code.problem = arena_printf(arena, "fat binary %lld %s",
                                               (long long)reader.code.fatbin_count + 1, problem);
            reader.code.kernel_count = UNKNOWN;
            break;
        }
    }
    return reader.code;
}
