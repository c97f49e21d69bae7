#include "elf/symbols.h"

#include <dwarf.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    MOST_NESTING = 64
};

bool symbols_open(const char *path, const char *build_id, Symbols *symbols)
{
    Error ignored;
    *symbols = (Symbols){.build_id = build_id, .debug_descriptor = -1};
    return image_open(path, &symbols->image, &ignored);
}

void symbols_close(Symbols *symbols)
{
    dwarf_end(symbols->dwarf);
    if (symbols->debug_descriptor >= 0)
        close(symbols->debug_descriptor);
    image_close(&symbols->image);
}

static int by_address(const void *left, const void *right)
{
    return ORDER((*(Named *const *)left)->address, (*(Named *const *)right)->address);
}

static size_t first_at_or_after(Named **named, size_t count, uint64_t address)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (named[middle]->address < address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static Elf_Scn *fullest_table(Elf *elf, GElf_Shdr *header)
{
    Elf_Scn *best = NULL;
    GElf_Shdr each;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, &each) &&
            (each.sh_type == SHT_SYMTAB || (each.sh_type == SHT_DYNSYM && !best))) {
            best = section;
            *header = each;
        }
    }
    return best;
}

void symbols_name(Arena *arena, const Symbols *symbols, Named **named, size_t count)
{
    qsort(named, count, sizeof(Named *), by_address);
    GElf_Shdr header = {0};
    Elf_Scn *section = fullest_table(symbols->image.elf, &header);
    Elf_Data *table = section ? elf_getdata(section, NULL) : NULL;
    GElf_Sym symbol;
    for (int index = 0; table && gelf_getsym(table, index, &symbol); index++) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF)
            continue;
        for (size_t i = first_at_or_after(named, count, symbol.st_value);
             i < count && named[i]->address - symbol.st_value < symbol.st_size; i++) {
            const char *name = elf_strptr(symbols->image.elf, header.sh_link, symbol.st_name);
            if (name && *name && !named[i]->function)
                named[i]->function = arena_strdup(arena, name);
        }
    }
}

static Dwarf *open_dwarf(Arena *arena, Symbols *symbols)
{
    if (symbols->tried_dwarf)
        return symbols->dwarf;
    symbols->tried_dwarf = true;
    symbols->dwarf = dwarf_begin_elf(symbols->image.elf, DWARF_C_READ, NULL);
    const char *id = symbols->build_id;
    if (symbols->dwarf || strlen(id) < 4 || id[strspn(id, "0123456789abcdef")])
        return symbols->dwarf;
    symbols->debug_descriptor =
        open(arena_printf(arena, "/usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2),
             O_RDONLY | O_CLOEXEC);
    if (symbols->debug_descriptor >= 0)
        symbols->dwarf = dwarf_begin(symbols->debug_descriptor, DWARF_C_READ);
    return symbols->dwarf;
}

/* Clang writes no .debug_aranges, which is all that dwarf_addrdie() reads. */
static bool find_unit(Dwarf *dwarf, uint64_t address, Dwarf_Die *unit)
{
    if (dwarf_addrdie(dwarf, address, unit))
        return true;
    size_t header_bytes;
    for (Dwarf_Off at = 0, next;
         dwarf_nextcu(dwarf, at, &next, &header_bytes, NULL, NULL, NULL) == 0; at = next)
        if (dwarf_offdie(dwarf, at + header_bytes, unit) && dwarf_haspc(unit, address) > 0)
            return true;
    return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MOST_NESTING deep */
static bool find_outermost_inline(Dwarf_Die *parent, uint64_t address, int depth, Dwarf_Die *found)
{
    Dwarf_Die child;
    if (depth == MOST_NESTING || dwarf_child(parent, &child) != 0)
        return false;
    do {
        int tag = dwarf_tag(&child);
        if (tag != DW_TAG_namespace && tag != DW_TAG_module && dwarf_haspc(&child, address) <= 0)
            continue;
        *found = child;
        if (tag == DW_TAG_inlined_subroutine ||
            find_outermost_inline(&child, address, depth + 1, found))
            return true;
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
}

static const char *inlined_at(Dwarf_Die *unit, uint64_t address, int *line)
{
    Dwarf_Die inlined;
    Dwarf_Attribute attribute;
    Dwarf_Word file_index, number;
    Dwarf_Files *files;
    if (!find_outermost_inline(unit, address, 0, &inlined) ||
        dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_file, &attribute), &file_index) != 0 ||
        dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_line, &attribute), &number) != 0 ||
        dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return NULL;
    *line = (int)number;
    return dwarf_filesrc(files, file_index, NULL, NULL);
}

bool symbols_line(Arena *arena, Symbols *symbols, uint64_t address, const char **file, int *line)
{
    Dwarf *dwarf = open_dwarf(arena, symbols);
    Dwarf_Die unit;
    if (!dwarf || !find_unit(dwarf, address, &unit))
        return false;
    const char *name = inlined_at(&unit, address, line);
    Dwarf_Line *row = name ? NULL : dwarf_getsrc_die(&unit, address);
    if (row && dwarf_lineno(row, line) == 0)
        name = dwarf_linesrc(row, NULL, NULL);
    if (name)
        *file = arena_strdup(arena, name);
    return name != NULL;
}
