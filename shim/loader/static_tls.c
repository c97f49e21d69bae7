#include "loader/static_tls.h"

#include "base/process.h"
#include "base/text.h"
#include "loader/restart.h"
#include "record/context.h"
#include "record/library.h"

#define TUNABLE "glibc.rtld.optional_static_tls="

enum {
    DEFAULT_OPTIONAL_BYTES = 512,
    /* What can be taken from ld.so's reserve of some 1,600 bytes. glibc adds that much for each
     * auditor; where it is older, the start-up libraries must at least load. */
    AUDITOR_BYTES = 288,
    OLD_RESERVE_BYTES = 1024,
    /* Clearing this much takes each new thread about 0.1 ms, which is lost under an auditor. */
    LARGE_BYTES = 256 * 1024,
    MOST_OWNERS = 256,
    MOST_WANTED = 256
};

static uint64_t room_bytes, optional_bytes = DEFAULT_OPTIONAL_BYTES;
/* Libraries whose TLS is not static so far, and the variables of other objects that start-up
 * objects reach at a fixed offset. One such variable makes all of its owner's TLS static. */
static LARGE Image owners[MOST_OWNERS];
static LARGE const char *wanted[MOST_WANTED];
static size_t owner_count, wanted_count;

void static_tls_start(unsigned audit_version)
{
    const char *tunables = process_variable("GLIBC_TUNABLES");
    while (audit_version >= 2 && tunables && (tunables = text_find(tunables, TUNABLE))) {
        tunables += sizeof TUNABLE - 1;
        optional_bytes = text_number(tunables);
    }
    room_bytes = audit_version >= 2 ? AUDITOR_BYTES : OLD_RESERVE_BYTES;
    if (optional_bytes > DEFAULT_OPTIONAL_BYTES)
        room_bytes += optional_bytes - DEFAULT_OPTIONAL_BYTES;
}

/* Notes the variables that it wants of others, and returns whether it reaches its own that way. */
static bool scan_static_uses(const Image *image)
{
    bool own = false;
    for (size_t i = image->relative_count; i < image->relocation_count; i++) {
        uint64_t info = image->relocations[i].r_info;
        if (ELF64_R_TYPE(info) != ARCH_STATIC_TLS)
            continue;
        const Elf64_Sym *symbol = &image->symbols[ELF64_R_SYM(info)];
        if (!ELF64_R_SYM(info) || symbol->st_shndx != SHN_UNDEF)
            own = true;
        else if (wanted_count < MOST_WANTED)
            wanted[wanted_count++] = image->strings + symbol->st_name;
    }
    return own;
}

static bool is_wanted(const Image *owner, size_t first)
{
    for (size_t i = first; i < wanted_count; i++)
        if (image_symbol(owner, wanted[i]))
            return true;
    return false;
}

static uint64_t bytes_of(const Image *image)
{
    const Elf64_Phdr *segment = image_segment(image, PT_TLS);
    return segment ? segment->p_memsz + segment->p_align : 0;
}

/* How much more static TLS the start-up libraries need, now that this object is among them. */
static uint64_t added_bytes(const Image *image, bool is_program)
{
    size_t first_new = wanted_count;
    uint64_t own_bytes = is_program ? 0 : bytes_of(image), bytes = 0;
    /* Where descriptors are the norm, ld.so gives static TLS to all that fits the optional room,
     * and linkers do not always set the flag. */
    bool may_use = is_program || image_value(image, DT_FLAGS) & DF_STATIC_TLS ||
                   (ARCH_USES_TLS_DESCRIPTORS && own_bytes);
    bool is_static = (may_use && scan_static_uses(image)) ||
                     (ARCH_USES_TLS_DESCRIPTORS && own_bytes <= optional_bytes);
    for (size_t i = owner_count; i--;) {
        if (is_wanted(&owners[i], first_new)) {
            bytes += bytes_of(&owners[i]);
            owners[i] = owners[--owner_count];
        }
    }
    if (own_bytes && (is_static || is_wanted(image, 0)))
        return bytes + own_bytes;
    if (own_bytes && owner_count < MOST_OWNERS)
        owners[owner_count++] = *image;
    return bytes;
}

void static_tls_add(Thread *thread, const Image *image, bool is_program)
{
    static uint64_t library_bytes;
    library_bytes += is_program ? 0 : bytes_of(image);
    if (library_bytes >= LARGE_BYTES)
        restart_without_auditor(
            thread, RESTART_BECAUSE("an auditor would hide the cost of its libraries' large "
                                    "thread-local storage"));
    uint64_t bytes = added_bytes(image, is_program);
    if (bytes > room_bytes)
        restart_without_auditor(
            thread,
            RESTART_BECAUSE("a library needs more static TLS than an auditor leaves room for"));
    else
        room_bytes -= bytes;
}

void static_tls_describe(void)
{
    uint64_t total_bytes = 0;
    const Library *largest = library_by_id(1);
    const Library *library;
    for (uintptr_t id = 1; (library = library_by_id(id)); id++) {
        if (!library->map)
            continue;
        total_bytes += bytes_of(&library->image);
        largest = bytes_of(&library->image) > bytes_of(&largest->image) ? library : largest;
    }
    if (total_bytes < LARGE_BYTES)
        return;
    context_number("tls_bytes", total_bytes);
    context_number("largest_tls_bytes", bytes_of(&largest->image));
    context_fact("largest_tls", largest->path);
}
