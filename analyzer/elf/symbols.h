/* Function names and source lines for addresses in an ELF file. Debug information may be in the
 * file or under /usr/lib/debug; nothing is fetched over the network. Names live in the arena. */
#pragma once

#include <elfutils/libdw.h>

#include "base/array.h"
#include "elf/image.h"

typedef struct {
    uint64_t address;
    const char *function; /* mangled; NULL if no symbol covers the address */
} Named;

typedef struct {
    Image image;
    const char *build_id;
    bool tried_dwarf;
    int debug_descriptor;
    Dwarf *dwarf;
} Symbols;

bool symbols_open(const char *path, const char *build_id, Symbols *symbols);
void symbols_close(Symbols *symbols);
/* Names many addresses in one pass over the symbol table. It sorts `named` by address. */
void symbols_name(Arena *arena, const Symbols *symbols, Named **named, size_t count);
/* The line within the function that holds the address, even if that is a call that was inlined. */
bool symbols_line(Arena *arena, Symbols *symbols, uint64_t address, const char **file, int *line);
