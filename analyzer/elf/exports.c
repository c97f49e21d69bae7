#include "elf/exports.h"

#include <limits.h>

#include "base/text.h"
#include "elf/bytes.h"

enum {
    HEADER_WORDS = 4,
    FILTER_WORD_BITS = 64,
    HASH_BITS = 32,
    MOST_LISTED_BYTES = 512 << 20
};

static const void *table_at(const Image *image, uint64_t *address, uint64_t bytes, Elf_Type type)
{
    const Elf_Data *table = *address ? image_table(image, *address, bytes, type) : NULL;
    *address += bytes;
    return table ? table->d_buf : NULL;
}

static bool read_table(Exports *exports)
{
    const Image *image = exports->image;
    uint64_t address = image_dynamic(image, DT_GNU_HASH);
    const uint32_t *header = table_at(image, &address, HEADER_WORDS * sizeof *header, ELF_T_WORD);
    uint64_t count = exports->symbols->d_size / sizeof(Elf64_Sym);
    if (!header || image->header.e_ident[EI_CLASS] != ELFCLASS64 || !header[0] || !header[2] ||
        header[1] >= count || count > INT_MAX || header[3] >= HASH_BITS)
        return false;
    exports->bucket_count = header[0];
    exports->first_symbol = header[1];
    exports->filter_words = header[2];
    exports->filter_shift = header[3];
    exports->chain_count = (uint32_t)count - header[1];
    const uint64_t *filter = table_at(image, &address, header[2] * sizeof *filter, ELF_T_XWORD);
    exports->buckets = table_at(image, &address, header[0] * sizeof(uint32_t), ELF_T_WORD);
    exports->chains =
        table_at(image, &address, exports->chain_count * sizeof(uint32_t), ELF_T_WORD);
    exports->filter = exports->buckets && exports->chains ? filter : NULL;
    return exports->filter != NULL;
}

/* NULL unless the symbol is exported and has a valid name. */
static const char *exported_name(Exports *exports, const GElf_Sym *symbol)
{
    if (!image_symbol_is_exported(symbol))
        return NULL;
    const char *name = bytes_text(exports->image->strings, symbol->st_name, EXPORTS_LONGEST_NAME);
    exports->work += name ? strlen(name) : EXPORTS_LONGEST_NAME;
    return name;
}

void exports_open(Arena *arena, const Image *image, Exports *exports)
{
    *exports = (Exports){image, .symbols = image_symbols(image)};
    if (!exports->symbols || read_table(exports))
        return;
    GElf_Sym symbol;
    for (int i = 0; exports->work < MOST_LISTED_BYTES && gelf_getsym(exports->symbols, i, &symbol);
         i++) {
        const char *name = exported_name(exports, &symbol);
        if (name)
            *map_at(arena, &exports->names, name) = exports;
    }
}

uint32_t exports_hash(const char *name)
{
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    return hash;
}

bool exports_has(Exports *exports, const char *name, uint32_t hash)
{
    if (!exports->filter)
        return map_get(&exports->names, name) != NULL;
    uint64_t word = exports->filter[hash / FILTER_WORD_BITS & (exports->filter_words - 1)];
    if (!(word >> hash % FILTER_WORD_BITS &
          word >> (hash >> exports->filter_shift) % FILTER_WORD_BITS & 1))
        return false;
    uint32_t link = exports->buckets[hash % exports->bucket_count] - exports->first_symbol;
    for (; link < exports->chain_count; link++) {
        GElf_Sym symbol;
        exports->work += sizeof *exports->chains;
        if ((exports->chains[link] | 1) == (hash | 1) &&
            gelf_getsym(exports->symbols, (int)(link + exports->first_symbol), &symbol) &&
            text_equal(exported_name(exports, &symbol), name))
            return true;
        if (exports->chains[link] & 1)
            break;
    }
    return false;
}
