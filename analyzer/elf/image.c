#include "elf/image.h"

#include <ar.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"
#include "elf/bytes.h"

enum {
    MOST_SEGMENTS = 1024,
    MOST_DYNAMIC_BYTES = 1 << 20,
    LONGEST_STRING = 1 << 20
};

static bool explain_not_elf(const Image *image, const char *start, Error *error)
{
    if (image->status.st_size == 0)
        return FAIL(error, "%s is empty", image->path);
    if (text_starts_with(start, "#!")) {
        const char *line = start + 2 + strspn(start + 2, " \t");
        return FAIL(error,
                    "%s is a script for %.*s, not an ELF file; name the program that it runs",
                    image->path, (int)strcspn(line, "\r\n"), line);
    }
    if (text_starts_with(start, ARMAG))
        return FAIL(error, "%s is a static archive, not a program or a shared library",
                    image->path);
    if (strstr(start, "GNU ld script") || text_starts_with(start, "INPUT") ||
        text_starts_with(start, "GROUP"))
        return FAIL(error, "%s is a linker script, not an ELF file; name the library that it lists",
                    image->path);
    return FAIL(error, "%s is not an ELF file", image->path);
}

static bool open_elf(Image *image, Error *error)
{
    const char *path = image->path;
    if (stat(path, &image->status) != 0)
        return FAIL(error, "cannot open %s: %s", path, strerror(errno));
    if (!S_ISREG(image->status.st_mode))
        return FAIL(error, "%s is %s", path,
                    S_ISDIR(image->status.st_mode) ? "a directory" : "not a regular file");
    char start[128] = "";
    image->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (image->descriptor < 0 || pread(image->descriptor, start, sizeof start - 1, 0) < 0)
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    if (memcmp(start, ELFMAG, SELFMAG) != 0)
        return explain_not_elf(image, start, error);
    elf_version(EV_CURRENT);
    image->elf = elf_begin(image->descriptor, ELF_C_READ_MMAP, NULL);
    if (!image->elf || !gelf_getehdr(image->elf, &image->header))
        return FAIL(error, "%s has a truncated or malformed ELF header", path);
    image->bytes.data = (const uint8_t *)elf_rawfile(image->elf, &image->bytes.size);
    if (!image->bytes.data)
        return FAIL(error, "cannot read %s: %s", path, elf_errmsg(-1));
    if (image->header.e_type == ET_EXEC || image->header.e_type == ET_DYN)
        return true;
    return FAIL(error, "%s is %s, not a program or a shared library", path,
                image->header.e_type == ET_REL    ? "an object file"
                : image->header.e_type == ET_CORE ? "a core dump"
                                                  : "an ELF file of an unknown type");
}

static bool check_segments(Image *image, Error *error)
{
    image->segment_count = image->header.e_phnum;
    if (image->segment_count == 0 || image->segment_count > MOST_SEGMENTS)
        return FAIL(error, "%s is malformed: it has %zu program headers", image->path,
                    image->segment_count);
    for (size_t i = 0; i < image->segment_count; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(image->elf, (int)i, &segment))
            return FAIL(error, "%s is truncated or malformed: its program headers lie past its end",
                        image->path);
        if (segment.p_type == PT_LOAD && segment.p_filesz &&
            !bytes_hold(image->bytes, segment.p_offset, segment.p_filesz))
            return FAIL(error, "%s is truncated or malformed: a segment lies past its end",
                        image->path);
    }
    return true;
}

static bool find_dynamic(Image *image, Error *error)
{
    GElf_Phdr segment;
    if (!image_segment(image, PT_DYNAMIC, &segment))
        return true;
    if (segment.p_filesz == 0)
        return FAIL(error, "%s holds only debugging information", image->path);
    if (segment.p_filesz <= MOST_DYNAMIC_BYTES)
        image->dynamic = image_table(image, segment.p_vaddr, segment.p_filesz, ELF_T_DYN);
    if (!image->dynamic)
        return FAIL(error, "%s is malformed: its dynamic section is out of bounds", image->path);
    image->strings = image_at(image, image_dynamic(image, DT_STRTAB));
    uint64_t size = image_dynamic(image, DT_STRSZ);
    if (size < image->strings.size)
        image->strings.size = (size_t)size;
    return true;
}

bool image_open(const char *path, Image *image, Error *error)
{
    *image = (Image){.path = path, .descriptor = -1};
    if (open_elf(image, error) && check_segments(image, error) && find_dynamic(image, error))
        return true;
    image_close(image);
    return false;
}

void image_close(Image *image)
{
    elf_end(image->elf);
    if (image->descriptor >= 0)
        close(image->descriptor);
    *image = (Image){.descriptor = -1};
}

bool image_segment(const Image *image, uint32_t type, GElf_Phdr *segment)
{
    for (size_t i = 0; i < image->segment_count; i++)
        if (gelf_getphdr(image->elf, (int)i, segment) && segment->p_type == type)
            return true;
    return false;
}

/* As in ld.so, the last of several entries counts. */
static bool find_entry(const Image *image, int64_t tag, uint64_t *value)
{
    bool found = false;
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(image->dynamic, i, &entry) && entry.d_tag != DT_NULL; i++) {
        if (entry.d_tag == tag) {
            *value = entry.d_un.d_val;
            found = true;
        }
    }
    return found;
}

uint64_t image_dynamic(const Image *image, int64_t tag)
{
    uint64_t value = 0;
    find_entry(image, tag, &value);
    return value;
}

bool image_has_dynamic(const Image *image, int64_t tag)
{
    uint64_t value;
    return find_entry(image, tag, &value);
}

const char *image_string(const Image *image, uint64_t offset)
{
    return bytes_text(image->strings, offset, LONGEST_STRING);
}

Bytes image_at(const Image *image, uint64_t address)
{
    GElf_Phdr segment;
    for (size_t i = 0; address && i < image->segment_count; i++) {
        if (!gelf_getphdr(image->elf, (int)i, &segment) || segment.p_type != PT_LOAD)
            continue;
        uint64_t within = address - segment.p_vaddr;
        if (address >= segment.p_vaddr && within < segment.p_filesz)
            return bytes_part(image->bytes, segment.p_offset + within, segment.p_filesz - within);
    }
    return (Bytes){0};
}

Elf_Data *image_table(const Image *image, uint64_t address, uint64_t size, Elf_Type type)
{
    Bytes bytes = image_at(image, address);
    if (size == 0 || size > bytes.size)
        return NULL;
    return elf_getdata_rawchunk(image->elf, bytes.data - image->bytes.data, (size_t)size, type);
}

Bytes image_section(const Image *image, const char *name)
{
    size_t names;
    GElf_Shdr header;
    if (elf_getshdrstrndx(image->elf, &names) != 0)
        return (Bytes){0};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
            text_equal(elf_strptr(image->elf, names, header.sh_name), name) &&
            bytes_hold(image->bytes, header.sh_offset, header.sh_size))
            return bytes_part(image->bytes, header.sh_offset, header.sh_size);
    return (Bytes){0};
}

static const uint32_t *words_at(const Image *image, uint64_t address, uint64_t count)
{
    const Elf_Data *table = image_table(image, address, count * sizeof(uint32_t), ELF_T_WORD);
    return table ? table->d_buf : NULL;
}

/* The chain of the last bucket ends at the last symbol. */
static uint64_t count_by_gnu_hash(const Image *image, uint64_t address)
{
    const uint32_t *header = words_at(image, address, 4);
    if (!header)
        return 0;
    uint64_t bucket_count = header[0], first_symbol = header[1], last = 0;
    address += 4 * sizeof *header + header[2] * gelf_fsize(image->elf, ELF_T_ADDR, 1, EV_CURRENT);
    const uint32_t *buckets = words_at(image, address, bucket_count);
    for (uint64_t i = 0; buckets && i < bucket_count; i++)
        last = buckets[i] > last ? buckets[i] : last;
    if (last < first_symbol)
        return first_symbol;
    Bytes chain = image_at(image, address + (bucket_count + last - first_symbol) * sizeof *buckets);
    size_t low_byte = image->header.e_ident[EI_DATA] == ELFDATA2LSB ? 0 : sizeof *buckets - 1;
    for (size_t at = low_byte; at < chain.size && !(chain.data[at] & 1); at += sizeof *buckets)
        last++;
    return last + 1;
}

Elf_Data *image_symbols(const Image *image)
{
    uint64_t size = image_section(image, ".dynsym").size;
    if (!size) { /* the section headers were stripped */
        const uint32_t *hash = words_at(image, image_dynamic(image, DT_HASH), 2);
        size = (hash ? hash[1] : count_by_gnu_hash(image, image_dynamic(image, DT_GNU_HASH))) *
               gelf_fsize(image->elf, ELF_T_SYM, 1, EV_CURRENT);
    }
    return image_table(image, image_dynamic(image, DT_SYMTAB), size, ELF_T_SYM);
}

bool image_symbol_is_exported(const GElf_Sym *symbol)
{
    int visibility = GELF_ST_VISIBILITY(symbol->st_other);
    bool names_a_version = symbol->st_shndx == SHN_ABS && symbol->st_value == 0;
    return symbol->st_shndx != SHN_UNDEF && GELF_ST_BIND(symbol->st_info) != STB_LOCAL &&
           (visibility == STV_DEFAULT || visibility == STV_PROTECTED) && !names_a_version;
}
