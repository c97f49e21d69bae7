/* An open ELF file, seen as ld.so sees it: through its program headers and dynamic entries. This is
 * the layer under facts.h. What it returns points into the file and lasts until image_close(). */
#pragma once

#include <gelf.h>
#include <sys/stat.h>

#include "base/file.h"

typedef struct {
    const char *path;
    struct stat status;
    int descriptor;
    Elf *elf;
    GElf_Ehdr header;
    size_t segment_count;
    Bytes bytes;       /* the whole file */
    Elf_Data *dynamic; /* or NULL */
    Bytes strings;     /* DT_STRTAB */
} Image;

/* Fails, naming the cause, on all but a whole ELF program or shared library. */
bool image_open(const char *path, Image *image, Error *error);
void image_close(Image *image);

bool image_segment(const Image *image, uint32_t type, GElf_Phdr *segment);
/* The value of a dynamic entry; 0 when it is absent. */
uint64_t image_dynamic(const Image *image, int64_t tag);
bool image_has_dynamic(const Image *image, int64_t tag);
/* A string of DT_STRTAB, or NULL. */
const char *image_string(const Image *image, uint64_t offset);
/* The file's bytes from an address to the end of its segment; empty when there are none. */
Bytes image_at(const Image *image, uint64_t address);
/* `size` bytes at an address as a table of `type`; NULL if they are not all in the file. */
Elf_Data *image_table(const Image *image, uint64_t address, uint64_t size, Elf_Type type);
/* Empty when there is no such section. */
Bytes image_section(const Image *image, const char *name);
/* The dynamic symbols, or NULL. */
Elf_Data *image_symbols(const Image *image);
/* Whether other files can bind to the symbol. */
bool image_symbol_is_exported(const GElf_Sym *symbol);
