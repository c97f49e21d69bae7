/* The entry points of CUDA, NVIDIA's libraries and MPI. A row of the .def files is ENTRY(name,
 * KIND): the name without an ABI suffix (_v2, _ptsz, _ptds), and a kind from kinds.h. Each file is
 * sorted bytewise. */
#include "record/module.h"

#include "base/text.h"
#include "cuda/calls.h"
#include "cuda/devices.h"
#include "cuda/kernels.h"
#include "cuda/kinds.h"
#include "cuda/launches.h"
#include "cuda/pinned.h"
#include "hook/entry.h"

#define ENTRY(name, kind) ROW_##name,
enum {
#include "cuda/driver.def"
    RUNTIME_ROWS,
    LAST_DRIVER_ROW = RUNTIME_ROWS - 1,
#include "cuda/runtime.def"
    LIBRARY_ROWS,
    LAST_RUNTIME_ROW = LIBRARY_ROWS - 1,
#include "cuda/libraries.def"
    ROW_COUNT
};
#undef ENTRY

#define ENTRY(name, kind) {#name, API, KIND_##kind},
static const Entry entries[ROW_COUNT] = {
#define API API_DRIVER
#include "cuda/driver.def"
#undef API
#define API API_RUNTIME
#include "cuda/runtime.def"
#undef API
#define API API_LIBRARY
#include "cuda/libraries.def"
#undef API
};
#undef ENTRY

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

static const Entry *find_without_suffix(const char *symbol)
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
        return entry_search(entries + RUNTIME_ROWS, LIBRARY_ROWS - RUNTIME_ROWS, name);
    if (text_after(name, "cu") && name[2] >= 'A' && name[2] <= 'Z')
        return entry_search(entries, RUNTIME_ROWS, name);
    return entry_search(entries + LIBRARY_ROWS, ROW_COUNT - LIBRARY_ROWS, name);
}

/* The first letters rule out nearly every symbol. */
static const Entry *find(const char *symbol)
{
    bool may_be_listed = false;
    switch (symbol[0]) {
    case 'c':
        may_be_listed = symbol[1] == 'u';
        break;
    case 'n':
        may_be_listed = symbol[1] == 'c' || symbol[1] == 'v';
        break;
    case 'M':
    case 'P':
        may_be_listed = text_after(symbol + (symbol[0] == 'P'), "MPI_");
        break;
    case '_':
        may_be_listed = text_after(symbol, "__cuda") || text_after(symbol, "__nv");
        break;
    default:
        break;
    }
    return may_be_listed ? find_without_suffix(symbol) : NULL;
}

static void write_totals(void)
{
    kernels_write();
    launches_write();
    pinned_write();
    devices_write();
}

static void forget(void)
{
    kernels_forget();
    launches_forget();
    pinned_forget();
    devices_forget();
}

const Module cuda_module = {.entries = entries,
                            .entry_count = ROW_COUNT,
                            .handler = calls_handler,
                            .find = find,
                            .write_totals = write_totals,
                            .forget = forget};
