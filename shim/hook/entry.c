#include "hook/entry.h"

#include "base/text.h"
#include "cuda/calls.h"
#include "loader/dl.h"
#include "loader/library.h"
#include "loader/lifetime.h"

#define ENTRY(name, kind) {#name, API, KIND_##kind},
static const Entry loader_entries[] = {
#define API API_LOADER
#include "loader/entries.def"
#undef API
};
static const Entry driver_entries[] = {
#define API API_DRIVER
#include "cuda/driver.def"
#undef API
};
static const Entry runtime_entries[] = {
#define API API_RUNTIME
#include "cuda/runtime.def"
#undef API
};
static const Entry library_entries[] = {
#define API API_LIBRARY
#include "cuda/libraries.def"
#undef API
};
#undef ENTRY

static const Entry *search(const Entry *table, size_t count, const char *name)
{
    while (count) {
        const Entry *middle = table + count / 2;
        int order = text_compare(name, middle->name);
        if (order == 0)
            return middle;
        table = order > 0 ? middle + 1 : table;
        count = order > 0 ? (count - 1) / 2 : count / 2;
    }
    return NULL;
}

#define SEARCH(table, name) search(table, COUNT_OF(table), name)

/* Any run of _ptsz, _ptds, _v2, and the _13_0 of nvJitLink. Nothing may follow: a program's own
 * cuMemHostAlloc_2d has other arguments. */
static bool is_abi_suffix(const char *text)
{
    while (*text == '_') {
        if (text_after(text, "_ptsz") || text_after(text, "_ptds")) {
            text += sizeof "_ptsz" - 1;
            continue;
        }
        const char *digits = text + (text[1] == 'v' ? 2 : 1);
        for (text = digits; *text >= '0' && *text <= '9';)
            text++;
        if (text == digits)
            return false;
    }
    return !*text;
}

static const Entry *find_gpu_entry(const char *symbol)
{
    /* Compiled code reaches these through names of the toolkit's own. */
    if (text_after(symbol, "__cudaLaunchKernel") || text_after(symbol, "__nvJitLink"))
        symbol += 2;
    char name[sizeof(Entry)] = "";
    size_t length = 0;
    for (; symbol[length] && !is_abi_suffix(symbol + length); length++) {
        if (length + 1 == sizeof name)
            return NULL;
        name[length] = symbol[length];
    }
    if (text_after(name, "cuda") || text_after(name, "__cuda"))
        return SEARCH(runtime_entries, name);
    if (text_after(name, "cu") && name[2] >= 'A' && name[2] <= 'Z')
        return SEARCH(driver_entries, name);
    return SEARCH(library_entries, name);
}

/* Every imported symbol of every library comes through here, so the first letters decide most. */
const Entry *entry_find(const char *symbol)
{
    switch (symbol[0]) {
    case 'c':
        return symbol[1] == 'u' ? find_gpu_entry(symbol) : NULL;
    case 'n':
        return symbol[1] == 'c' || symbol[1] == 'v' ? find_gpu_entry(symbol) : NULL;
    case 'M':
    case 'P':
        return text_after(symbol + (symbol[0] == 'P'), "MPI_") ? find_gpu_entry(symbol) : NULL;
    case '_':
        if (text_after(symbol, "__cuda") || text_after(symbol, "__nv"))
            return find_gpu_entry(symbol);
        return symbol[1] == 'Z' ? NULL : SEARCH(loader_entries, symbol);
    case 'd':
    case 'e':
    case 'f':
    case 'q':
        return SEARCH(loader_entries, symbol);
    default:
        return NULL;
    }
}

const Handler *entry_handler(const Entry *entry)
{
    if (entry->api != API_LOADER)
        return cuda_handler(entry->kind);
    return entry->kind >= KIND_START_MAIN ? lifetime_handler(entry->kind) : dl_handler(entry->kind);
}

uintptr_t entry_wrap(const Entry *entry, uintptr_t address)
{
    /* A variable may have a function's name. An address in a program that is not position
     * independent is its PLT entry, which every library must agree on, and whose slot is hooked. */
    Library *library = hook_at(address) ? NULL : library_containing(address);
    if (!library || !(image_protection(&library->image, address) & PROT_EXEC) ||
        (library->flags & LIBRARY_PROGRAM && !library->image.base))
        return address;
    Hook *hook = hook_shared(entry_handler(entry), address, entry, library);
    return hook ? hook_address(hook) : address;
}
