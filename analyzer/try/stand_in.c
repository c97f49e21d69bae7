#include "try/stand_in.h"

#include <link.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

/* The linker's name for this program's own ELF header. */
extern const ElfW(Ehdr) __ehdr_start;

/* The string table follows. */
typedef struct {
    ElfW(Ehdr) header;
    ElfW(Phdr) segments[3];
    ElfW(Dyn) dynamic[7];
    ElfW(Sym) null_symbol;
    Elf_Symndx hash[4]; /* one bucket and one chain, both empty */
} Layout;

static void describe_file(Layout *file, size_t bytes)
{
    file->header = (ElfW(Ehdr)){.e_type = ET_DYN,
                                .e_machine = __ehdr_start.e_machine,
                                .e_version = EV_CURRENT,
                                .e_phoff = offsetof(Layout, segments),
                                .e_flags = __ehdr_start.e_flags,
                                .e_ehsize = sizeof file->header,
                                .e_phentsize = sizeof *file->segments,
                                .e_phnum = sizeof file->segments / sizeof *file->segments};
    memcpy(file->header.e_ident, __ehdr_start.e_ident, EI_OSABI);
    /* Writable, since ld.so may adjust the dynamic entries in place. */
    file->segments[0] = (ElfW(Phdr)){.p_type = PT_LOAD,
                                     .p_flags = PF_R | PF_W,
                                     .p_filesz = bytes,
                                     .p_memsz = bytes,
                                     .p_align = (size_t)sysconf(_SC_PAGESIZE)};
    file->segments[1] = (ElfW(Phdr)){.p_type = PT_DYNAMIC,
                                     .p_flags = PF_R | PF_W,
                                     .p_offset = offsetof(Layout, dynamic),
                                     .p_vaddr = offsetof(Layout, dynamic),
                                     .p_filesz = sizeof file->dynamic,
                                     .p_memsz = sizeof file->dynamic,
                                     .p_align = sizeof(void *)};
    /* Without this, ld.so would make every stack executable. */
    file->segments[2] = (ElfW(Phdr)){.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W};
}

bool stand_in_write(Arena *arena, const char *path, const char *soname, Error *error)
{
    size_t string_bytes = strlen(soname) + 2;
    Layout layout = {.dynamic = {{DT_SONAME, {1}},
                                 {DT_STRTAB, {sizeof layout}},
                                 {DT_STRSZ, {string_bytes}},
                                 {DT_SYMTAB, {offsetof(Layout, null_symbol)}},
                                 {DT_SYMENT, {sizeof layout.null_symbol}},
                                 {DT_HASH, {offsetof(Layout, hash)}}},
                     .hash = {1, 1}};
    describe_file(&layout, sizeof layout + string_bytes);
    NewFile file;
    if (!file_begin(arena, path, &file, error))
        return false;
    fwrite(&layout, sizeof layout, 1, file.stream);
    fputc('\0', file.stream);
    fwrite(soname, 1, string_bytes - 1, file.stream);
    return file_commit(&file, error);
}
